"""Trains a small network on images that one process prepares, while the GPU waits."""

import torch
from torch import nn


class Images(torch.utils.data.Dataset[torch.Tensor]):
    def __len__(self) -> int:
        return 6400

    def __getitem__(self, index: int) -> torch.Tensor:
        return nn.functional.avg_pool2d(torch.rand(3, 256, 256), 2)  # the cause


with torch.device("cuda"):
    model = nn.Sequential(nn.Conv2d(3, 64, 3), nn.ReLU(), nn.Conv2d(64, 64, 3))
optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
for images in torch.utils.data.DataLoader(Images(), batch_size=64):
    model(images.cuda()).square().mean().backward()
    optimiser.step()
    optimiser.zero_grad()
