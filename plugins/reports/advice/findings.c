/* Filters and ranks the findings, and gives them as JSON. */
#include "engine.h"
#include "plugins/base/text.h"
#include "plugins/reports/overview/overview.h"
#include "plugins/symbols/demangle.h"

/* PyTorch makes its own calls at start-up, so only what recurs is the user's to change. */
enum { MIN_TORCH_STEPS = 3 };

/* A finding as it is reported. */
struct ranked {
    const struct finding *finding;
    const struct rule *wording;
    int64_t saving_ns;
};

/* Most of PyTorch's operators are C++, and leave no frame of their own in a Python path. */
static bool is_from_torch(const struct advice *advice, const struct finding *finding)
{
    return finding->traits & THROUGH_TORCH ||
           ((finding->traits & (IN_PYTHON | THROUGH_OTHER_FRAMEWORK)) == IN_PYTHON &&
            finding->name->backend == advice->torch_backend);
}

static bool has_lost_events(const struct advice *advice)
{
    const uint64_t *gaps = advice->context->completeness.counts;

    return gaps[GAP_LOST_EVENTS] || gaps[GAP_DAMAGED_STREAM];
}

/* A library that tunes tries one new kernel after another, and only now and then the same ones. */
static bool is_tuning(const struct finding *finding)
{
    return finding->after_new_work > finding->after_old_work;
}

static bool is_reportable(const struct advice *advice, const struct finding *finding,
                          const struct overview_totals *run)
{
    const struct rule *rule = finding->key.rule;

    if (!finding->count || (rule->needs_every_event && has_lost_events(advice)))
        return false;
    if (is_from_torch(advice, finding) && (finding->steps < MIN_TORCH_STEPS || is_tuning(finding)))
        return false;
    if (rule->stalled && (!run->are_gaps_true || is_tuning(finding) ||
                          (double)finding->time_ns < rule->min_busy_share * (double)run->busy_ns))
        return false;
    if (rule->is_about_kernels && (double)finding->spent_ns < rule->min_busy_share *
                                                                  (double)run->busy_ns *
                                                                  (double)run->devices)
        return false;
    return !rule->is_reportable || rule->is_reportable(finding);
}

static bool has_ceded(const struct advice *advice, const struct finding *finding,
                      const struct overview_totals *run)
{
    return finding->ceded_ns && is_reportable(advice, finding->ceded_to, run);
}

/* Devices idle side by side, and so do the ranks of a job. */
static int64_t wall_saving_ns(const struct advice *advice, const struct finding *finding,
                              const struct overview_totals *run)
{
    int64_t sum_ns =
        wrapping_add(finding->time_ns, has_ceded(advice, finding, run) ? 0 : finding->ceded_ns);

    return MAX(sum_ns, 0) / MAX(finding->key.rule->stalled || finding->key.rule->is_about_kernels
                                    ? (int64_t)run->devices
                                    : advice->ranks,
                                1);
}

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    int order = COMPARE(b->saving_ns, a->saving_ns);

    if (!order)
        order = strcmp(a->wording->name, b->wording->name);
    if (!order)
        order = strcmp(a->finding->name->text, b->finding->name->text);
    return order ? order : site_compare(a->finding->key.site, b->finding->key.site);
}

static GArray *ranked_findings(const struct advice *advice, const struct overview_totals *run)
{
    GArray *list = g_array_new(false, false, sizeof(struct ranked));

    FOR_EACH (const struct finding, finding, advice->findings) {
        const struct rule *rule = finding->key.rule;

        if (!is_reportable(advice, finding, run) ||
            (!finding->time_ns && has_ceded(advice, finding, run)))
            continue;

        struct ranked ranked = {finding, rule->refine ? rule->refine(finding) : rule,
                                wall_saving_ns(advice, finding, run)};

        g_array_append_val(list, ranked);
    }
    g_array_sort(list, compare_ranked);
    return list;
}

static void append_duration(GString *to, const char *before, int64_t time_ns, const char *after)
{
    g_autofree char *time = format_duration((double)time_ns);

    g_string_append_printf(to, "%s%s%s", before, time, after);
}

static char *cost_evidence(const struct advice *advice, const struct finding *finding,
                           const struct overview_totals *run)
{
    GString *text = g_string_new(finding->key.rule->counted);
    g_autofree char *bytes = format_bytes((double)finding->bytes);
    int64_t hidden_ns =
        wrapping_subtract(finding->spent_ns, wrapping_add(finding->time_ns, finding->ceded_ns));

    g_string_append_printf(text, ": %" G_GUINT64_FORMAT, finding->count);
    if (finding->bytes)
        g_string_append_printf(text, ", of %s", bytes);
    if (finding->spent_ns > 0)
        append_duration(text, ", in ", finding->spent_ns, "");
    g_string_append_c(text, '.');
    if (hidden_ns > finding->spent_ns / 100)
        append_duration(text, " The device was busy anyway for ", hidden_ns, " of that.");
    if (has_ceded(advice, finding, run))
        append_duration(text, " Another finding has ", finding->ceded_ns, " of that.");
    return g_string_free(text, false);
}

static void describe(const struct advice *advice, const struct ranked *ranked,
                     const struct overview_totals *run, json_object *to)
{
    const struct finding *finding = ranked->finding;
    const struct rule *rule = finding->key.rule, *wording = ranked->wording;
    g_autofree char *name = display_name(finding->name->text, advice->context->mangle);
    g_autofree char *evidence =
        rule->evidence ? rule->evidence(finding) : cost_evidence(advice, finding, run);

    json_add_text(to, "rule", wording->name);
    json_add_text(to, "name", name);
    json_add_number(to, "count", finding->count);
    json_add_number(to, "bytes", finding->bytes);
    json_add_signed(to, "time", ranked->saving_ns);
    site_describe(finding->key.site, to);
    json_add_text(to, "remedy",
                  wording->torch_remedy && is_from_torch(advice, finding) ? wording->torch_remedy
                                                                          : wording->remedy);
    json_add_text(to, "source", symbols_source(advice->context->symbols, finding->key.site));
    json_add_text(to, "evidence", evidence);
    json_add(to, "share",
             run->wall_ns > 0 && !rule->has_unknown_saving && (rule->stalled || finding->spent_ns)
                 ? json_object_new_double((double)ranked->saving_ns / (double)run->wall_ns)
                 : NULL);
}

json_object *advice_json(const void *report)
{
    const struct advice *advice = report;
    const struct overview_totals run = overview_totals(advice->overview);
    g_autoptr(GArray) findings = ranked_findings(advice, &run);
    json_object *list = json_object_new_array();

    for (guint i = 0; i < findings->len; i++)
        describe(advice, &g_array_index(findings, struct ranked, i), &run,
                 json_add_object(list, NULL));
    return list;
}

const char *advice_footnote(const void *report)
{
    const struct advice *advice = report;

    if (has_lost_events(advice))
        return "Events were lost, so the rules that need all of them were not applied.";
    if (advice->context->completeness.counts[GAP_DROPPED_RECORDS])
        return "Records of device work were lost, so the rules about idle time were not applied.";
    return advice->lacks_uses ? "This run was recorded without --advice, so the rules about data "
                                "and builds were not applied."
                              : NULL;
}
