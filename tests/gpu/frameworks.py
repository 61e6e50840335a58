"""Other people's models and training loops, with random weights: `python frameworks.py NAME`.

check.py calls the check at the end.
"""

import importlib.util
import os
import sys
import unittest

from lines import planted, share_with_a_line


def transformers():
    import torch
    from transformers import GPT2Config, GPT2LMHeadModel

    model = GPT2LMHeadModel(GPT2Config()).cuda().eval()
    prompt = torch.ones(1, 16, dtype=torch.long, device="cuda")
    model.generate(prompt, min_new_tokens=100, max_new_tokens=100)  # fault: transformers


def lightning():
    import lightning
    import timm
    import torch

    class Classifier(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.net = timm.create_model("resnet18")

        def training_step(self, batch):
            return torch.nn.functional.cross_entropy(self.net(batch[0]), batch[1])

        def configure_optimizers(self):
            return torch.optim.AdamW(self.parameters())

    images = torch.utils.data.TensorDataset(torch.rand(640, 3, 224, 224), torch.arange(640))
    trainer = lightning.Trainer(max_epochs=3, devices=1, logger=False, enable_checkpointing=False)
    trainer.fit(Classifier(), torch.utils.data.DataLoader(images, 64))  # fault: lightning


def flax():
    os.environ.update(XLA_PYTHON_CLIENT_PREALLOCATE="false")
    import jax
    import optax
    from flax import nnx

    @nnx.jit
    def step(model, optimiser, inputs):
        optimiser.update(model, nnx.grad(lambda model: (model(inputs) ** 2).mean())(model))

    model = nnx.MultiHeadAttention(8, 512, decode=False, rngs=nnx.Rngs(0))
    optimiser = nnx.Optimizer(model, optax.adamw(1e-3), wrt=nnx.Param)
    inputs = jax.numpy.ones((16, 512, 512))
    for _ in range(5000):  # so that the steps outweigh XLA's tuning
        step(model, optimiser, inputs)  # fault: flax
    jax.block_until_ready(nnx.state(model))


PROGRAMS = {program.__name__: program for program in (transformers, lightning, flax)}


def work_has_the_users_line(trace, name):
    if not importlib.util.find_spec(name):
        raise unittest.SkipTest(f"{name} is not installed")
    summary = trace(sys.executable, __file__, name)
    # Uploading a model's weights can take longer than its kernels do.
    launching = [row for row in summary["lines"] if row["launches"]]
    busiest = max(launching, key=lambda row: row["device_time"])
    assert summary["completeness"]["complete"], summary["completeness"]
    assert busiest["line"] == planted("frameworks.py")[name], summary["lines"][:5]
    assert share_with_a_line(summary) >= 0.99, [(r["line"], r["device_time"]) for r in launching]
    return f"{share_with_a_line(summary):.2%} of device time has a line"


if __name__ == "__main__":
    PROGRAMS[sys.argv[1]]()
