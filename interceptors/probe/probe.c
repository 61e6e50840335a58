/* The program that `iprof --check` traces: it emits one transfer as a shim would, with no runtime.
 */
#include "interceptors/common/command.h"
#include "interceptors/common/process.h"

int main(void)
{
    static const struct iprof_backend backend = {.name = "check", .level = 1};

    iprof_process_start();
    iprof_report_transfer(iprof_new_id(),
                          &(struct iprof_action){.name = iprof_name(&backend, "iprof_probe"),
                                                 .work = IPROF_WORK_TRANSFER});
    return 0;
}
