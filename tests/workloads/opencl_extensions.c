/* Calls one extension function on each platform of drivers/opencl_platforms.c. */
#include <CL/cl_ext.h>
#include <stdio.h>

int main(void)
{
    cl_platform_id platforms[3];
    cl_uint count = 0;

    clGetPlatformIDs(3, platforms, &count);
    for (cl_uint i = 0; i < count; i++) {
        clMemFreeINTEL_fn function =
            clGetExtensionFunctionAddressForPlatform(platforms[i], "clMemFreeINTEL");
        int (*private)(void) =
            clGetExtensionFunctionAddressForPlatform(platforms[i], "clPrivateVENDOR");

        printf("%d %d %d\n", function(NULL, (void *)100), private(),
               function ==
                   clGetExtensionFunctionAddressForPlatform(platforms[i], "clMemFreeINTEL"));
    }
    return count != 3;
}
