// Writes made-up perf.data and trace.dat files, which the real tools read too.
import { execFileSync } from "node:child_process";
import { deflateSync } from "node:zlib";

const PAGE = 4096;
const concat = (...parts) => Buffer.concat(parts.flat(Infinity).map((part) => Buffer.from(part)));
const number = (size) => (value) => {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)));
  return bytes.subarray(0, size);
};
export const [u16, u32, u64] = [2, 4, 8].map(number);
const padded = (bytes, unit) => concat(bytes, Buffer.alloc((unit - (bytes.length % unit)) % unit));
const sized = (size, bytes) => concat(size(concat(bytes).length), bytes);
const zstd = (input) => execFileSync("zstd", ["-c", "--no-check"], { input, maxBuffer: 2 ** 30 });

const SIZES = { u8: 1, u16: 2, u32: 4, int: 4, u64: 8, long: 8, string: 4, comm: 16, rest: 0 };
const REQUEST = "u32 dev,u64 ctx,u16 class,u16 instance,u32 seqno";
const PRINT_REQUEST = "dev=%u:dev, engine=%u:class:%u:instance, ctx=%llu:ctx, seqno=%u:seqno";
const FENCE = [
  "string driver,string timeline,u32 context,u32 seqno",
  "driver=%s:driver timeline=%s:timeline context=%u:context seqno=%u:seqno",
];
const XE_JOB = [
  "string dev,u32 seqno,u32 lrc_seqno,u16 guc_id,u32 guc_state,u32 flags,int error,u64 fence",
  "dev=%s:dev, fence=0x%llx:fence, seqno=%u:seqno, lrc_seqno=%u:lrc_seqno, guc_id=%d:guc_id, " +
    "guc_state=0x%x:guc_state, flags=0x%x:flags, error=%d:error",
];
const XE_FENCE = [
  "string dev,u64 ctx,u32 seqno,u64 fence",
  "dev=%s:dev, ctx=0x%016llx:ctx, fence=0x%llx:fence, seqno=%u:seqno",
];

/** Each tracepoint's fields, and its print format with a field's name after each conversion. */
const TRACEPOINTS = {
  "ftrace:print": ["u64 ip,rest buf", "%ps:ip: %s:buf"],
  "i915:i915_request_add": [REQUEST, PRINT_REQUEST],
  "i915:i915_request_in": [`${REQUEST},u32 port`, `${PRINT_REQUEST}, port=%u:port`],
  "i915:i915_request_out": [
    `${REQUEST},u32 completed`,
    `${PRINT_REQUEST}, completed?=%u:completed`,
  ],
  "dma_fence:dma_fence_init": FENCE,
  "dma_fence:dma_fence_signaled": FENCE,
  "xe:xe_sched_job_exec": XE_JOB,
  "xe:xe_sched_job_run": XE_JOB,
  "xe:xe_sched_job_set_error": XE_JOB,
  "xe:xe_hw_fence_create": XE_FENCE,
  "xe:xe_hw_fence_signal": XE_FENCE,
  "printk:console": ["string msg", "%s:msg"],
  "sched:sched_switch": [
    "comm prev_comm,int prev_pid,int prev_prio,long prev_state,comm next_comm,int next_pid,int next_prio",
    "prev_comm=%s:prev_comm prev_pid=%d:prev_pid prev_prio=%d:prev_prio prev_state=%ld:prev_state " +
      "==> next_comm=%s:next_comm next_pid=%d:next_pid next_prio=%d:next_prio",
  ],
  "i915:intel_pipe_update_end": ["u32 frame,u8 pipe_name", "pipe %c:pipe_name, frame=%u:frame"],
  "irq:softirq_entry": ["u32 vec", "vec=%u:vec"],
};

/** With `shift`, every field lies that much further on, as it may in another kernel. */
function describe(shift) {
  return Object.entries(TRACEPOINTS).map(([full, [list, print]], index) => {
    const [system, name] = full.split(":");
    let size = 8 + shift;
    const fields = list.split(",").map((field) => {
      const [type, key] = field.split(" ");
      const alignment = Math.min(SIZES[type], 8) || 1;
      const offset = Math.ceil(size / alignment) * alignment;
      size = offset + SIZES[type];
      return { type, key, offset };
    });
    const line = (declaration, offset, bytes, signed = false) =>
      `\tfield:${declaration};\toffset:${offset};\tsize:${bytes};\tsigned:${+signed};\n`;
    const declare = ({ type, key }) =>
      ({ string: `__data_loc char[] ${key}`, comm: `char ${key}[16]`, rest: `char ${key}[]` })[
        type
      ] ?? `${type} ${key}`;
    const values = [];
    const format = print.replace(/(%\w+):(\w+)/g, (_, conversion, key) => {
      const { type } = fields.find((field) => field.key === key);
      values.push(type === "string" ? `__get_str(${key})` : `REC->${key}`);
      return conversion;
    });
    const id = 700 + index;
    const text = [
      `name: ${name}\nID: ${id}\nformat:\n`,
      line("unsigned short common_type", 0, 2),
      line("unsigned char common_flags", 2, 1),
      line("unsigned char common_preempt_count", 3, 1),
      line("int common_pid", 4, 4, true),
      "\n",
      ...fields.map((f) => line(declare(f), f.offset, SIZES[f.type], /int|long/.test(f.type))),
      `\nprint fmt: "${format}", ${values.join(", ")}\n`,
    ].join("");
    return { system, name, id, fields, size, text };
  });
}

function rawOf({ id, fields, size }, event) {
  let bytes = concat(u16(id), u16(event.flags ?? 0), u32(event.tid), Buffer.alloc(size - 8));
  for (const { type, key, offset } of fields) {
    const value = event.fields[key] ?? 0;
    if (type === "string") u32(bytes.length + ((value.length + 1) << 16)).copy(bytes, offset);
    if (type === "string" || type === "rest") bytes = concat(bytes, `${value}\0`);
    else if (type === "comm") bytes.write(value, offset);
    else number(SIZES[type])(value).copy(bytes, offset);
  }
  return bytes;
}

const TRACING = "\x17\x08Dtracing";
const MACHINE = concat([Buffer.from([0, 8])], u32(PAGE));
const HEADERS = concat(
  "header_page\0",
  sized(
    u64,
    "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n" +
      "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n" +
      "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n" +
      "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n",
  ),
  "header_event\0",
  sized(u64, "# compressed entry header\n"),
);

/** The formats of ftrace's own events, and those of the other systems. */
function formatParts(formats) {
  const of = (system) => formats.filter((format) => format.system === system);
  const list = (system) => [u32(of(system).length), of(system).map((f) => sized(u64, f.text))];
  const [ftrace, ...systems] = new Set(formats.map((format) => format.system));
  return [list(ftrace), [u32(systems.length), systems.map((name) => [`${name}\0`, list(name)])]];
}

const perfRecord = (type, ...body) => {
  const bytes = padded(concat(body), 8);
  return concat(u32(type), u16(0), u16(8 + bytes.length), bytes);
};

/**
 * An event is { name, ns, cpu, tid, fields, flags }, or with `lost`, `comm` or `parent` in place of
 * a name. They are in time order. Each `round` of them is written a CPU at a time.
 */
export function perfData(events, options = {}) {
  const { pipe, compressed, callGraphs, counters, shift = 0, round = 50 } = options;
  const formats = describe(shift);
  // IP, TID, TIME, CPU, PERIOD, RAW and IDENTIFIER; CALLCHAIN; READ
  const sampleType = 0x10587 | (callGraphs ? 0x20 : 0) | (counters ? 0x10 : 0);
  const attributes = ({ id }) =>
    padded(concat(u32(2), u32(128), [id, 1, sampleType, 0x7, 1 << 18].map(u64)), 128);
  const encode = (event) => {
    const [task, time, cpu] = [[u32(event.tid), u32(event.tid)], u64(event.ns), u64(event.cpu)];
    const trailer = [task, time, cpu, u64(700)];
    if (event.lost) return perfRecord(2, u64(700), u64(event.lost), trailer);
    if (event.comm) return perfRecord(3, task, padded(concat(`${event.comm}\0`), 8), trailer);
    const family = [event.tid, event.parent, event.tid, event.parent];
    if (event.parent) return perfRecord(7, family.map(u32), time, trailer);
    const format = formats.find(({ name }) => name === event.name);
    const raw = padded(concat(u32(0), rawOf(format, event)), 8).subarray(4);
    const read = counters ? [1, 2, 3, format.id].map(u64) : [];
    const chain = callGraphs ? [2, 0x1000, 0x2000].map(u64) : [];
    const fixed = [u64(format.id), u64(0), task, time, cpu, u64(1)];
    return perfRecord(9, fixed, read, chain, sized(u32, raw));
  };
  const pack = (bytes) => {
    const packed = zstd(bytes);
    // perf refuses a record that unpacks to nothing, as part of a block does.
    const size = compressed === "padded" ? 300 : 60000;
    return Array.from({ length: Math.ceil(packed.length / size) }, (_, i) => {
      const piece = packed.subarray(size * i, size * (i + 1));
      return compressed === "padded"
        ? perfRecord(83, sized(u64, piece))
        : concat(u32(81), u16(0), u16(8 + piece.length), piece);
    });
  };
  const rounds = Array.from({ length: Math.ceil(events.length / round) }, (_, i) => {
    const part = events.slice(i * round, (i + 1) * round).sort((a, b) => b.cpu - a.cpu);
    const bytes = concat(part.map(encode));
    return [compressed ? pack(bytes) : bytes, perfRecord(68)];
  });
  const data = concat(rounds);
  const tracing = padded(
    concat(TRACING, "0.6\0", MACHINE, HEADERS, formatParts(formats), u32(0), u32(0), u64(0)),
    8,
  );
  const compression = concat([0, 1, 1, 1, 1 << 24].map(u32));
  if (pipe) {
    const described = formats.map((format) => perfRecord(64, attributes(format), u64(format.id)));
    const feature = compressed ? perfRecord(80, u64(27), compression) : [];
    const announcement = perfRecord(66, u32(tracing.length));
    return concat("PERFILE2", u64(16), described, feature, announcement, tracing, data);
  }
  const ids = concat(formats.map(({ id }) => u64(id)));
  const list = concat(formats.map((format, i) => [attributes(format), u64(104 + 8 * i), u64(8)]));
  const listAt = 104 + ids.length;
  const features = compressed ? [tracing, compression] : [tracing];
  let end = listAt + list.length + data.length + 16 * features.length;
  const table = features.map(({ length }) => [u64((end += length) - length), u64(length)]);
  const flags = compressed ? 2 + 2 ** 27 : 2;
  const header = [104, 144, listAt, list.length, listAt + list.length, data.length, 0, 0, flags];
  return concat("PERFILE2", [...header, 0, 0, 0].map(u64), ids, list, data, table, features);
}

function pagesOf(events, formats) {
  const pages = [];
  let [lost, previous] = [0, 0];
  for (const event of events) {
    lost += event.lost ?? 0;
    const format = formats.find(({ name }) => name === event.name);
    if (!format) continue;
    const raw = padded(rawOf(format, event), 4);
    if (lost || !pages.length || pages.at(-1).bytes.length + raw.length > PAGE - 48)
      pages.push({ ns: (previous = event.ns), lost, bytes: concat() });
    const [high, low] = [
      Math.floor((event.ns - previous) / 2 ** 27),
      (event.ns - previous) % 2 ** 27,
    ];
    const delta = high ? 0 : low;
    pages.at(-1).bytes = concat(
      pages.at(-1).bytes,
      high ? [u32(low * 32 + 30), u32(high)] : [],
      raw.length > 112 ? [u32(delta * 32), u32(raw.length + 4)] : u32(delta * 32 + raw.length / 4),
      raw,
    );
    [lost, previous] = [0, event.ns];
  }
  return pages.map(({ ns, lost, bytes }) =>
    padded(concat(u64(ns), u64(bytes.length + (lost ? 3 * 2 ** 30 : 0)), bytes, u64(lost)), PAGE),
  );
}

const option = (id, ...data) => concat(u16(id), sized(u32, data));

function version6(parts, instances, extra) {
  const table = (at, buffers) => {
    let end = Math.ceil((at + 200) / PAGE) * PAGE;
    const bytes = buffers.map((pages) => concat(pages));
    const rows = bytes.map(({ length }) => [u64((end += length) - length), u64(length)]);
    const start = concat("flyrecord\0", rows, sized(u64, "[mono]"));
    return concat(
      start,
      Buffer.alloc(Math.ceil((at + 200) / PAGE) * PAGE - at - start.length),
      bytes,
    );
  };
  const front = (instanceAt) => {
    const instance = instances[1] ? option(3, u64(instanceAt), "gpu\0") : [];
    const options = ["options  \0", option(4, "local [mono] boot\n\0"), extra, instance, u16(0)];
    return concat(TRACING, "6\0", MACHINE, parts, u32(2), options);
  };
  const top = table(front(0).length, instances[0]);
  const end = front(0).length + top.length;
  return concat(front(end), top, instances[1] ? table(end, instances[1]) : []);
}

function version7(parts, instances, extra, compression) {
  const pack = { zstd, zlib: deflateSync }[compression];
  const block = (bytes) => concat(u32(pack(bytes).length), u32(bytes.length), pack(bytes));
  const front = (optionsAt) =>
    concat(TRACING, "7\0", MACHINE, `${compression}\0\0`, u64(optionsAt));
  let file = front(0);
  const add = (id, bytes, flags = 0) => {
    const at = file.length;
    file = concat(file, u16(id), u16(flags), u32(0), sized(u64, bytes));
    return u64(at);
  };
  const options = parts.map((part, i) =>
    option(16 + i, pack ? add(16 + i, block(concat(part)), 1) : add(16 + i, part)),
  );
  for (const [index, buffers] of instances.entries()) {
    let section = Buffer.concat([file, Buffer.alloc(16)]);
    const cpus = buffers.map((pages, cpu) => {
      const blocks = pack && pages.map((page) => block(page));
      const start = padded(section, PAGE);
      section = concat(start, pack ? [u32(blocks.length), blocks] : pages);
      return [u32(cpu), u64(start.length), u64(concat(blocks ?? pages).length)];
    });
    const at = add(3, section.subarray(file.length + 16), pack ? 1 : 0);
    options.push(option(3, at, index ? "gpu\0" : "\0", "mono\0", u32(PAGE), u32(2), cpus));
  }
  const optionsAt = file.length;
  add(0, [options, option(8, u32(2)), extra, option(0, u64(0))]);
  add(15, "\0");
  return concat(front(optionsAt), file.subarray(front(0).length));
}

/** For events on CPUs 0 and 1. Those for which `inInstance` holds go to a second instance. */
export function traceDat(events, options = {}) {
  const { version = 7, compression = "none", inInstance, offsetNs, shift = 0 } = options;
  const formats = describe(shift);
  const groups = inInstance
    ? [events.filter((event) => !inInstance(event)), events.filter(inInstance)]
    : [events];
  const onCpu = (group, cpu) => group.filter((event) => event.cpu === cpu);
  const instances = groups.map((group) => [0, 1].map((cpu) => pagesOf(onCpu(group, cpu), formats)));
  const names = events.filter(({ comm }) => comm).map(({ tid, comm }) => `${tid} ${comm}\n`);
  const parts = [HEADERS, ...formatParts(formats), u32(0), u32(0), sized(u64, names)];
  const extra = offsetNs ? option(7, `${offsetNs}\0`) : [];
  return version === 6
    ? version6(parts, instances, extra)
    : version7(parts, instances, extra, compression);
}

/** Request `n` is added on one CPU, and runs for 700 ns from 100 ns later, as the other sees. */
export function request(n, tid = 41, ns = 812e9 + 10000 * n) {
  const fields = { ctx: tid, seqno: n, completed: 1 };
  return [
    { name: "i915_request_add", ns: ns + 101, cpu: n % 2, tid, fields },
    { name: "i915_request_in", ns: ns + 201, cpu: 1 - (n % 2), tid: 0, fields },
    { name: "i915_request_out", ns: ns + 901, cpu: n % 2, tid: 0, fields },
  ];
}
