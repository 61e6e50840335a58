/* iprof: traces a program, and shows the trace. */
#include <stdio.h>

#include "analysis.h"
#include "check.h"
#include "message.h"
#include "record.h"
#include "run_file.h"
#include "session/descriptors.h"
#include "signals.h"
#include "store.h"

static int replay(const struct options *options)
{
    g_autofree char *latest = *options->words ? NULL : store_find_latest();

    if (latest)
        say("replaying %s", latest);
    return analyse(options, latest ? (char *[]){latest, NULL} : options->words) ? 0
                                                                                : EXIT_OWN_ERROR;
}

static int run(const struct options *options)
{
    g_autofree char *trace = NULL;
    int status = record(options, &trace);

    store_mark_latest(trace);
    say("the trace is in %s", trace);
    if (!options->analysis)
        run_say_notes(trace);
    if (options->analysis && !analyse(options, (char *[]){trace, NULL}) && !status)
        return EXIT_OWN_ERROR;
    return status;
}

int main(int argc, char **argv)
{
    struct options options;

    (void)argc;
    reserve_standard_descriptors();
    signals_init();
    options_parse(&options, argv);
    is_debugging = options.debug;
    if (options.help || options.version) {
        if (options.help)
            options_print_help();
        else
            printf("iprof %s\n", PACKAGE_VERSION);
        return 0;
    }
    if (options.check)
        return check(&options);
    analysis_check_output(&options);
    return options.replay ? replay(&options) : run(&options);
}
