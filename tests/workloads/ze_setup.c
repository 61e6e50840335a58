#include "ze_setup.h"

ze_driver_handle_t ze_driver;
ze_device_handle_t ze_device;
ze_context_handle_t ze_context;

void ze_open(void)
{
    OK(zeInit, 0);
    OK(zeDriverGet, &(uint32_t){1}, &ze_driver);
    OK(zeDeviceGet, ze_driver, &(uint32_t){1}, &ze_device);
    OK(zeContextCreate, ze_driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC},
       &ze_context);
}

ze_command_list_handle_t ze_immediate_list(void)
{
    ze_command_list_handle_t list;

    OK(zeCommandListCreateImmediate, ze_context, ze_device,
       &(ze_command_queue_desc_t){ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC}, &list);
    return list;
}

void *ze_memory(size_t size)
{
    void *memory;

    OK(zeMemAllocHost, ze_context,
       &(ze_host_mem_alloc_desc_t){ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC}, size, 64, &memory);
    return memory;
}
