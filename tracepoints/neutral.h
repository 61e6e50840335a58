/* The neutral provider: what every API has in common. docs/trace-format.md describes each event. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER lttng_ust_iprof
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tracepoints/neutral.h"

#if !defined(IPROF_NEUTRAL_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define IPROF_NEUTRAL_H

#include <lttng/tracepoint.h>
#include <stdint.h>
#include <string.h>

#include "tracepoints/execution.h"
#include "tracepoints/format.h"

/* clang-format off */
#define NEUTRAL_TEXT(name, text) \
    lttng_ust_field_sequence_text(char, name, text, uint16_t, strnlen(text, IPROF_FIELD_LIMIT_BYTES))
#define NEUTRAL_URI(event) \
    LTTNG_UST_TRACEPOINT_MODEL_EMF_URI(lttng_ust_iprof, event, IPROF_URI_PREFIX ";neutral")

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, process,
    LTTNG_UST_TP_ARGS(int32_t, rank, uint8_t, says_uses, const char *, version, const char *, command),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(int32_t, rank, rank)
        lttng_ust_field_integer(uint8_t, says_uses, says_uses)
        NEUTRAL_TEXT(version, version)
        NEUTRAL_TEXT(command, command)))
NEUTRAL_URI(process)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, name,
    LTTNG_UST_TP_ARGS(uint32_t, id, uint8_t, level, const char *, backend, const char *, text),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, id, id)
        lttng_ust_field_integer(uint8_t, level, level)
        NEUTRAL_TEXT(backend, backend)
        NEUTRAL_TEXT(text, text)))
NEUTRAL_URI(name)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, device,
    LTTNG_UST_TP_ARGS(uint64_t, device, uint32_t, name),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer_hex(uint64_t, device, device)
        lttng_ust_field_integer(uint32_t, name, name)))
NEUTRAL_URI(device)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, submit,
    LTTNG_UST_TP_ARGS(uint64_t, id, uint32_t, name, uint8_t, work, uint64_t, device,
              uint64_t, queue, const uint64_t *, sizes),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint64_t, id, id)
        lttng_ust_field_integer(uint32_t, name, name)
        lttng_ust_field_integer(uint8_t, work, work)
        lttng_ust_field_integer_hex(uint64_t, device, device)
        lttng_ust_field_integer_hex(uint64_t, queue, queue)
        lttng_ust_field_sequence(uint64_t, sizes, sizes, uint16_t, sizes ? 6 : 0)))
NEUTRAL_URI(submit)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, complete,
    LTTNG_UST_TP_ARGS(uint64_t, id, uint8_t, verdict, int64_t, begin_ns, int64_t, end_ns,
                      uint8_t, source, uint32_t, executions, uint64_t, device),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint64_t, id, id)
        lttng_ust_field_integer(uint8_t, verdict, verdict)
        lttng_ust_field_integer(int64_t, begin_ns, begin_ns)
        lttng_ust_field_integer(int64_t, end_ns, end_ns)
        lttng_ust_field_integer(uint8_t, source, source)
        lttng_ust_field_integer(uint32_t, executions, executions)
        lttng_ust_field_integer_hex(uint64_t, device, device)))
NEUTRAL_URI(complete)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, execution,
    LTTNG_UST_TP_ARGS(uint32_t, name, const struct iprof_execution *, execution),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint64_t, id, execution->interval.id)
        lttng_ust_field_integer(uint32_t, name, name)
        lttng_ust_field_integer(uint8_t, work, execution->work)
        lttng_ust_field_integer(uint8_t, verdict, execution->interval.verdict)
        lttng_ust_field_integer(int64_t, begin_ns, execution->interval.begin_ns)
        lttng_ust_field_integer(int64_t, end_ns, execution->interval.end_ns)
        lttng_ust_field_integer(uint8_t, source, execution->interval.source)
        lttng_ust_field_integer_hex(uint64_t, device, execution->interval.device)
        lttng_ust_field_integer_hex(uint64_t, queue, execution->queue)
        lttng_ust_field_integer(uint8_t, counts, execution->counts)
        lttng_ust_field_integer(uint8_t, direction, execution->direction)
        lttng_ust_field_integer(uint64_t, size_bytes, execution->size_bytes)
        lttng_ust_field_sequence(uint64_t, sizes, execution->sizes, uint16_t,
                                 execution->work == IPROF_WORK_KERNEL ? 6 : 0)))
NEUTRAL_URI(execution)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, transfer,
    LTTNG_UST_TP_ARGS(uint64_t, id, uint32_t, name, uint8_t, direction, uint64_t, size_bytes),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint64_t, id, id)
        lttng_ust_field_integer(uint32_t, name, name)
        lttng_ust_field_integer(uint8_t, direction, direction)
        lttng_ust_field_integer(uint64_t, size_bytes, size_bytes)))
NEUTRAL_URI(transfer)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, loss,
    LTTNG_UST_TP_ARGS(uint8_t, what, uint32_t, name, uint64_t, count),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint8_t, what, what)
        lttng_ust_field_integer(uint32_t, name, name)
        lttng_ust_field_integer(uint64_t, count, count)))
NEUTRAL_URI(loss)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, remark,
    LTTNG_UST_TP_ARGS(uint32_t, name),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, name, name)))
NEUTRAL_URI(remark)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, total,
    LTTNG_UST_TP_ARGS(uint32_t, name, uint8_t, kind, int32_t, tid, uint64_t, device,
                      uint64_t, count, uint64_t, failed, uint64_t, sum, uint64_t, min, uint64_t, max,
                      uint8_t, source),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, name, name)
        lttng_ust_field_integer(uint8_t, kind, kind)
        lttng_ust_field_integer(int32_t, tid, tid)
        lttng_ust_field_integer_hex(uint64_t, device, device)
        lttng_ust_field_integer(uint64_t, count, count)
        lttng_ust_field_integer(uint64_t, failed, failed)
        lttng_ust_field_integer(uint64_t, sum, sum)
        lttng_ust_field_integer(uint64_t, min, min)
        lttng_ust_field_integer(uint64_t, max, max)
        lttng_ust_field_integer(uint8_t, source, source)))
NEUTRAL_URI(total)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, allocate,
    LTTNG_UST_TP_ARGS(uint32_t, name, uint32_t, space, uint32_t, label, uint8_t, flags,
                      uint64_t, device, uint64_t, owner, uint64_t, address, uint64_t, size_bytes),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, name, name)
        lttng_ust_field_integer(uint32_t, space, space)
        lttng_ust_field_integer(uint32_t, label, label)
        lttng_ust_field_integer(uint8_t, flags, flags)
        lttng_ust_field_integer_hex(uint64_t, device, device)
        lttng_ust_field_integer_hex(uint64_t, owner, owner)
        lttng_ust_field_integer_hex(uint64_t, address, address)
        lttng_ust_field_integer(uint64_t, size_bytes, size_bytes)))
NEUTRAL_URI(allocate)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, free,
    LTTNG_UST_TP_ARGS(uint32_t, name, uint8_t, release, uint64_t, address),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, name, name)
        lttng_ust_field_integer(uint8_t, release, release)
        lttng_ust_field_integer_hex(uint64_t, address, address)))
NEUTRAL_URI(free)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, stack,
    LTTNG_UST_TP_ARGS(void *const *, addresses, size_t, count),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_sequence_hex(uintptr_t, addresses, addresses, uint16_t, count)))
NEUTRAL_URI(stack)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, module,
    LTTNG_UST_TP_ARGS(uint64_t, bias, uint64_t, start, uint64_t, end, const char *, path,
                      const char *, build_id),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer_hex(uint64_t, bias, bias)
        lttng_ust_field_integer_hex(uint64_t, start, start)
        lttng_ust_field_integer_hex(uint64_t, end, end)
        NEUTRAL_TEXT(path, path)
        NEUTRAL_TEXT(build_id, build_id)))
NEUTRAL_URI(module)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, region,
    LTTNG_UST_TP_ARGS(uint32_t, name, uint8_t, edge, uint64_t, id),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, name, name)
        lttng_ust_field_integer(uint8_t, edge, edge)
        lttng_ust_field_integer(uint64_t, id, id)))
NEUTRAL_URI(region)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, pause,
    LTTNG_UST_TP_ARGS(uint8_t, is_paused),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint8_t, is_paused, is_paused)))
NEUTRAL_URI(pause)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, counter,
    LTTNG_UST_TP_ARGS(uint32_t, name, uint32_t, kernel, int64_t, value),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, name, name)
        lttng_ust_field_integer(uint32_t, kernel, kernel)
        lttng_ust_field_integer(int64_t, value, value)))
NEUTRAL_URI(counter)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, ends,
    LTTNG_UST_TP_ARGS(uint8_t, flags, uint64_t, from, uint64_t, from_offset, uint64_t, to,
                      uint64_t, to_offset, uint64_t, hash),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint8_t, flags, flags)
        lttng_ust_field_integer_hex(uint64_t, from, from)
        lttng_ust_field_integer(uint64_t, from_offset, from_offset)
        lttng_ust_field_integer_hex(uint64_t, to, to)
        lttng_ust_field_integer(uint64_t, to_offset, to_offset)
        lttng_ust_field_integer_hex(uint64_t, hash, hash)))
NEUTRAL_URI(ends)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, use,
    LTTNG_UST_TP_ARGS(uint8_t, flags, uint64_t, address),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint8_t, flags, flags)
        lttng_ust_field_integer_hex(uint64_t, address, address)))
NEUTRAL_URI(use)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, build,
    LTTNG_UST_TP_ARGS(uint64_t, hash),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer_hex(uint64_t, hash, hash)))
NEUTRAL_URI(build)

/* Details: each starts with the name that it is about, and is only ever printed. */
#define DETAIL_URI(event, fields) \
    LTTNG_UST_TRACEPOINT_MODEL_EMF_URI(lttng_ust_iprof, event, IPROF_URI_PREFIX ";detail;fields=" fields)

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, usage,
    LTTNG_UST_TP_ARGS(uint32_t, name, uint64_t, cpu_ns, uint32_t, voluntary, uint32_t, forced),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, name, name)
        lttng_ust_field_integer(uint64_t, cpu_ns, cpu_ns)
        lttng_ust_field_integer(uint32_t, voluntary_switches, voluntary)
        lttng_ust_field_integer(uint32_t, forced_switches, forced)))
DETAIL_URI(usage, "")

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, argument,
    LTTNG_UST_TP_ARGS(uint32_t, name, uint32_t, index, const char *, parameter, const char *, type,
                      uint64_t, size_bytes, const void *, value, size_t, value_bytes),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, name, name)
        lttng_ust_field_integer(uint32_t, index, index)
        NEUTRAL_TEXT(parameter, parameter)
        NEUTRAL_TEXT(type, type)
        lttng_ust_field_integer(uint64_t, size_bytes, size_bytes)
        lttng_ust_field_sequence_hex(uint8_t, value, value, uint16_t, value_bytes)))
DETAIL_URI(argument, "parameter/string/c,type/string/c,value/bytes/c")

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, unknown_arguments,
    LTTNG_UST_TP_ARGS(uint32_t, name),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, name, name)))
DETAIL_URI(unknown_arguments, "")

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, property,
    LTTNG_UST_TP_ARGS(uint32_t, name, uint64_t, handle, const char *, key, const char *, value),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, name, name)
        lttng_ust_field_integer_hex(uint64_t, handle, handle)
        NEUTRAL_TEXT(key, key)
        NEUTRAL_TEXT(value, value)))
DETAIL_URI(property, "key/string/c,value/string/c")

LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_iprof, dump,
    LTTNG_UST_TP_ARGS(uint32_t, name, uint64_t, handle, const char *, content, const char *, file,
                      uint64_t, size_bytes),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, name, name)
        lttng_ust_field_integer_hex(uint64_t, handle, handle)
        NEUTRAL_TEXT(content, content)
        NEUTRAL_TEXT(file, file)
        lttng_ust_field_integer(uint64_t, size_bytes, size_bytes)))
DETAIL_URI(dump, "content/string/c,file/string/c")
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
