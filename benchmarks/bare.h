/* The baselines: plain LTTng entry and exit events with the scalar arguments of the calls in
 * calls.c. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bare
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "benchmarks/bare.h"

#if !defined(BENCHMARKS_BARE_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BENCHMARKS_BARE_H

#include <lttng/tracepoint.h>
#include <stdint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(bare, four,
    LTTNG_UST_TP_ARGS(uint64_t, kernel, uint32_t, index, uint64_t, size, uint64_t, value),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer_hex(uint64_t, kernel, kernel)
        lttng_ust_field_integer(uint32_t, index, index)
        lttng_ust_field_integer(uint64_t, size, size)
        lttng_ust_field_integer_hex(uint64_t, value, value)))

LTTNG_UST_TRACEPOINT_EVENT(bare, one,
    LTTNG_UST_TP_ARGS(uint64_t, handle),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer_hex(uint64_t, handle, handle)))

LTTNG_UST_TRACEPOINT_EVENT(bare, result,
    LTTNG_UST_TP_ARGS(int32_t, result),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int32_t, result, result)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
