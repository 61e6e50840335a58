/* An OpenCL driver with three platforms, each with its own clMemFreeINTEL, and no devices. */
#include <CL/cl_icd.h>
#include <string.h>

enum { PLATFORMS = 3 };

static cl_icd_dispatch dispatch;
static const cl_icd_dispatch *platforms[PLATFORMS] = {&dispatch, &dispatch, &dispatch};

#define FREE(index)                                               \
    static cl_int free_##index(cl_context context, void *pointer) \
    {                                                             \
        return context ? 0 : -(cl_int)(size_t)pointer - (index);  \
    }
FREE(0)
FREE(1)
FREE(2)

static int private_function(void)
{
    return 42;
}

static void *address_for_platform(cl_platform_id platform, const char *name)
{
    void *const frees[] = {free_0, free_1, free_2};

    if (!strcmp(name, "clMemFreeINTEL"))
        return frees[(const cl_icd_dispatch **)platform - platforms];
    return !strcmp(name, "clPrivateVENDOR") ? private_function : NULL;
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t room,
                            void *value, size_t *size)
{
    const char *text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                       : name == CL_PLATFORM_VERSION  ? "OpenCL 3.0 "
                                                      : "test";

    (void)platform;
    if (size)
        *size = strlen(text) + 1;
    if (value && room > strlen(text))
        memcpy(value, text, strlen(text) + 1);
    return CL_SUCCESS;
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                         cl_device_id *devices, cl_uint *count)
{
    (void)platform, (void)type, (void)room, (void)devices;
    if (count)
        *count = 0;
    return CL_DEVICE_NOT_FOUND;
}

static cl_int platform_ids(cl_uint room, cl_platform_id *list, cl_uint *count)
{
    dispatch.clGetPlatformInfo = platform_info;
    dispatch.clGetDeviceIDs = device_ids;
    dispatch.clGetExtensionFunctionAddressForPlatform = address_for_platform;
    for (cl_uint i = 0; i < room && i < PLATFORMS; i++)
        list[i] = (cl_platform_id)&platforms[i];
    if (count)
        *count = PLATFORMS;
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    if (!strcmp(name, "clIcdGetPlatformIDsKHR"))
        return platform_ids;
    return !strcmp(name, "clGetPlatformInfo") ? platform_info : NULL;
}
