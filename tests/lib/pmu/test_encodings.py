"""How names are encoded on made-up machines, checked against perf and libpfm4 where they are installed."""
import collections
import ctypes.util
import platform
import re
import shutil
import sys
import unittest

import harness

ENCODE = harness.built("tests/lib/pmu/programs/encode")
Term = collections.namedtuple("Term", "weight type config config1 flags")
USER, KERNEL, CORE, HYBRID, SLOTS = 1, 2, 8, 16, 32

X86_FORMATS = {"format/event": "config:0-7", "format/umask": "config:8-15", "format/edge": "config:18",
               "format/inv": "config:23", "format/cmask": "config:24-31", "format/ldlat": "config1:0-15"}
LEVEL_1 = ["topdown-retiring", "topdown-bad-spec", "topdown-fe-bound", "topdown-be-bound"]
ICE_LAKE = {"type": "4", **X86_FORMATS, "events/slots": "event=0x00,umask=0x4",
            "events/mem-loads": "event=0xcd,umask=0x1,ldlat=3",
            **{f"events/{name}": f"event=0x00,umask={0x80 + i:#x}" for i, name in enumerate(LEVEL_1)}}
GOLDEN_COVE = {**ICE_LAKE, "events/topdown-fetch-lat": "event=0x00,umask=0x86",
               "events/topdown-mem-bound": "event=0x00,umask=0x87"}
ATOM = {"type": "10", "cpus": "16-23", **X86_FORMATS, "events/topdown-retiring": "event=0xc2,umask=0x0"}
ZEN = {"type": "4", **X86_FORMATS, "format/event": "config:0-7,32-35"}
ARM = {"type": "8", "cpus": "0-3", "format/event": "config:0-15", "caps/slots": "0x00000005",
       "events/l2d_cache": "event=0x0016", "events/l2d_cache_refill": "event=0x0017"}


def x86(vendor, family, model):
    return f"vendor_id\t: {vendor}\ncpu family\t: {family}\nmodel name\t: x\nmodel\t\t: {model}\n"


def arm(part, revision):
    return f"CPU implementer\t: 0x41\nCPU variant\t: 0x0\nCPU part\t: {part:#x}\nCPU revision\t: {revision}\n"


MACHINES = {
    "skl": (x86("GenuineIntel", 6, 0x55), {"cpu": {"type": "4", **X86_FORMATS}}),
    "icl": (x86("GenuineIntel", 6, 0x6a), {"cpu": ICE_LAKE}),
    "spr": (x86("GenuineIntel", 6, 0x8f), {"cpu": GOLDEN_COVE}),
    "future": (x86("GenuineIntel", 19, 1), {"cpu": GOLDEN_COVE}),
    "hybrid": (x86("GenuineIntel", 6, 0x97), {"cpu_atom": ATOM, "cpu_core": {**GOLDEN_COVE, "cpus": "0-15"}}),
    "zen3": (x86("AuthenticAMD", 25, 0x21), {"cpu": ZEN}),
    "amd64_fam19h_zen4": (x86("AuthenticAMD", 25, 0x11), {"cpu": ZEN}),
    "zen5": (x86("AuthenticAMD", 26, 0x44), {"cpu": ZEN}),
    "amd64_fam17h_zen2": (x86("AuthenticAMD", 23, 0x31), {"cpu": ZEN}),
    "amd64_fam19h_zen3": (x86("AuthenticAMD", 25, 0x30), {"cpu": ZEN}),
    "late zen5": (x86("AuthenticAMD", 26, 0xd0), {"cpu": ZEN}),
    "arrow lake u": (x86("GenuineIntel", 6, 0xb5), {"cpu": GOLDEN_COVE}),
    "bartlett lake": (x86("GenuineIntel", 6, 0xd7), {"cpu": GOLDEN_COVE}),
    "cobalt": (arm(0xd49, 0).replace("0x41", "0x6d"), {"armv8_pmuv3_0": ARM}),
    "v2 guest": (arm(0xd4f, 0), {"armv8_pmuv3_0": {**ARM, "caps/slots": "0x00000000"}}),
    "n1": (arm(0xd0c, 1), {"armv8_pmuv3_0": ARM}),
    "early n2": (arm(0xd49, 0), {"armv8_pmuv3_0": ARM}),
    "n2": (arm(0xd49, 3), {"armv8_pmuv3_0": ARM}),
    "bare": (x86("AuthenticAMD", 25, 1), {}),
}

INTEL_NAMES = {"PAPI_L1_DCM": "L1D:REPLACEMENT", "PAPI_L1_TCM": "L1D:REPLACEMENT,L2_RQSTS:ALL_CODE_RD",
               "PAPI_LD_INS": "MEM_INST_RETIRED:ALL_LOADS",
               "PAPI_SR_INS": "MEM_INST_RETIRED:ALL_STORES", "l2-hits": "MEM_LOAD_RETIRED:L2_HIT",
               "l2-misses": "MEM_LOAD_RETIRED:L2_MISS", "l3-misses": "MEM_LOAD_RETIRED:L3_MISS"}
STALL_NAMES = {
    "topdown-mem-stalls": "CYCLE_ACTIVITY:STALLS_MEM_ANY,EXE_ACTIVITY:BOUND_ON_STORES",
    "topdown-be-stalls": "CYCLE_ACTIVITY:STALLS_TOTAL,EXE_ACTIVITY:1_PORTS_UTIL,EXE_ACTIVITY:BOUND_ON_STORES",
    "topdown-two-ports": "EXE_ACTIVITY:2_PORTS_UTIL"}


def arithmetic(*masks):
    return ",".join(f"FP_ARITH_INST_RETIRED:{mask}" for mask in masks)


PACKED = {kind: [f"{bits}B_PACKED_{kind}" for bits in (128, 256, 512)] for kind in ("SINGLE", "DOUBLE")}
INTEL_NAMES.update({
    "PAPI_L1_ICM": "L2_RQSTS:ALL_CODE_RD", "PAPI_DP_OPS": arithmetic("SCALAR_DOUBLE", *PACKED["DOUBLE"]),
    "PAPI_SP_OPS": arithmetic("SCALAR_SINGLE", *PACKED["SINGLE"])})
NEW_INTEL_NAMES = {
    "PAPI_BR_CN": "BR_INST_RETIRED:COND", "PAPI_BR_TKN": "BR_INST_RETIRED:COND_TAKEN",
    "PAPI_BR_NTK": "BR_INST_RETIRED:COND_NTAKEN", "PAPI_BR_PRC": "BR_INST_RETIRED:COND,BR_MISP_RETIRED:COND",
    "PAPI_TLB_TL": "DTLB_LOAD_MISSES:WALK_COMPLETED,DTLB_STORE_MISSES:WALK_COMPLETED,ITLB_MISSES:WALK_COMPLETED",
    "topdown-dropped": "INT_MISC:UOP_DROPPING"}
VENDOR_NAMES = {
    "amd64_fam17h_zen2": {"PAPI_L1_ICM": "REQUESTS_TO_L2_GROUP1:CACHEABLE_IC_READ",
                          "PAPI_FP_OPS": "RETIRED_SSE_AVX_FLOPS:ANY"},
    "skl": {**INTEL_NAMES, **STALL_NAMES, "PAPI_L2_TCM": "LONGEST_LAT_CACHE:REFERENCE",
            "PAPI_VEC_INS": ":".join(["FP_ARITH", *PACKED["SINGLE"], *PACKED["DOUBLE"]]),
            "PAPI_RES_STL": "RESOURCE_STALLS:ANY", "PAPI_STL_CCY": "UOPS_RETIRED:ALL:c=1:i=1",
            "PAPI_TLB_DM": "DTLB_LOAD_MISSES:MISS_CAUSES_A_WALK,DTLB_STORE_MISSES:MISS_CAUSES_A_WALK",
            "PAPI_BR_TKN": "BR_INST_RETIRED:CONDITIONAL,BR_INST_RETIRED:NOT_TAKEN",
            "topdown-fe-bound": "IDQ_UOPS_NOT_DELIVERED:CORE",
            "topdown-bad-spec": "UOPS_ISSUED:ANY,UOPS_RETIRED:RETIRE_SLOTS,INT_MISC:RECOVERY_CYCLES",
            "topdown-fetch-lat": "IDQ_UOPS_NOT_DELIVERED:CYCLES_0_UOPS_DELIV_CORE",
            "PAPI_L2_TCA": "L2_RQSTS:ALL_DEMAND_REFERENCES,L2_RQSTS:ALL_CODE_RD"},
    "icl": {**INTEL_NAMES, **STALL_NAMES, **NEW_INTEL_NAMES, "topdown-clears": "INT_MISC:CLEARS_COUNT",
            "topdown-fetch-lat": "IDQ_UOPS_NOT_DELIVERED:CYCLES_0_UOPS_DELIV_CORE,INT_MISC:UOP_DROPPING"},
    "spr": {**INTEL_NAMES, **NEW_INTEL_NAMES},
    "amd64_fam19h_zen4": {
        "PAPI_FP_OPS": "RETIRED_SSE_AVX_FLOPS:ANY",
        "PAPI_FMA_INS": "RETIRED_FP_OPS_BY_TYPE:VECTOR_MAC,RETIRED_FP_OPS_BY_TYPE:SCALAR_MAC",
        "PAPI_BR_TKN": "RETIRED_TAKEN_BRANCH_INSTRUCTIONS,RETIRED_UNCONDITIONAL_BRANCH_INSTRUCTIONS",
        "slots": "CYCLES_NOT_IN_HALT",
        "topdown-bad-spec": "OPS_SOURCE_DISPATCHED_FROM_DECODER:DECODER:OPCACHE:LOOP_BUFFER,RETIRED_OPS",
        "topdown-fe-bound": "DISPATCH_STALLS_1:FE_NO_OPS", "topdown-be-bound": "DISPATCH_STALLS_1:BE_STALLS",
        "topdown-smt": "DISPATCH_STALLS_1:SMT_CONTENTION",
        "topdown-fetch-lat": "DISPATCH_STALLS_1:FE_NO_OPS:c=6",
        "topdown-be-stalls": "CYCLES_NO_RETIRE:NOT_COMPLETE_LOAD_AND_ALU",
        "topdown-mem-stalls": "CYCLES_NO_RETIRE:NOT_COMPLETE_MISSING_LOAD",
        "l3-misses": "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:DRAM_IO_NEAR:DRAM_IO_FAR"},
}

# Prints 0 if libpfm4 itself knows an event.
ASK_LIBPFM = """import ctypes, sys
pfm = ctypes.CDLL("libpfm.so.4")
print(pfm.pfm_initialize() or min(0, pfm.pfm_find_event(sys.argv[1].encode())))"""


class Encodings(harness.Case):
    def root(self, machine):
        if (self.folder / machine).exists():
            return self.folder / machine
        cpuinfo, pmus = MACHINES[machine]
        files = {"proc/cpuinfo": cpuinfo, "sys/devices/system/cpu/online": "0"}
        for pmu, contents in pmus.items():
            for name, text in contents.items():
                files[f"sys/bus/event_source/devices/{pmu}/{name}"] = text
        for name, text in files.items():
            path = self.folder / machine / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")
        return self.folder / machine

    def run_encode(self, machine, names, **options):
        return self.execute(ENCODE + [self.root(machine), names], **options)

    def encode(self, machine, names, **options):
        rows = [line.split("\t") for line in self.run_encode(machine, names, **options).stdout.splitlines()]
        return {row[0]: [Term(*map(int, term.split(","))) for term in row[1:]] for row in rows}

    def codes(self, machine, names):
        found = self.encode(machine, names)
        return [[(term.weight, term.config) for term in terms] for terms in found.values()]

    def perf_attributes(self, name, env=None):
        """perf shows an event's attributes before it tries to open it, and leaves out those that are 0."""
        if not shutil.which("perf"):
            self.skipTest("perf is not installed")
        text = self.execute(["perf", "stat", "-vv", "-e", name, "true"], status=None, env=env).stderr
        if "perf_event_attr:" not in text:
            self.skipTest(f"this perf does not show how it encodes {name}")
        block = text.split("perf_event_attr:")[1].split("sys_perf_event_open")[0]
        found = dict(re.findall(r"\b(type|config|config1)(?: })? +(\w+)", block))
        return tuple(int(found.get(key, "0"), 0) for key in ("type", "config", "config1"))

    def test_generic_names_agree_with_perf(self):
        names = ["cycles", "ref-cycles", "branch-misses", "idle-cycles-backend", "cs", "major-faults",
                 "L1-dcache-load-misses", "L1-icache-loads", "LLC-store-misses", "L1-dcache-prefetches",
                 "iTLB-load-misses", "dTLB-stores", "branch-loads", "node-load-misses", "r412e"]
        found = self.encode("skl", ",".join(names))
        for name in names:
            kind, config, config1 = self.perf_attributes(name)
            self.assertEqual(found[name][0][1:4], (kind, config & 0xffffffff, config1), name)

    def test_terms_agree_with_perf(self):
        for machine, name in [("icl", "cpu/event=0xa3,umask=20,cmask=0x14,inv,edge=1/"),
                              ("icl", "cpu/mem-loads/"), ("icl", "cpu/mem-loads,ldlat=3/"),
                              ("zen5", "cpu/event=0x1a0,umask=0x1e/")]:
            expected = self.perf_attributes(name, env={"SYSFS_PATH": str(self.root(machine) / "sys")})
            self.assertEqual(self.encode(machine, name)[name][0][1:4], expected, name)

    @unittest.skipIf(harness.EMULATOR or not ctypes.util.find_library("pfm"), "libpfm4 is not installed")
    def test_tables_agree_with_libpfm4(self):
        for machine, names in VENDOR_NAMES.items():
            env = {"LIBPFM_FORCE_PMU": machine}
            probe = "RETIRED_INSTRUCTIONS" if "zen" in machine else "L1D:REPLACEMENT"
            if self.execute([sys.executable, "-c", ASK_LIBPFM, probe], env=env).stdout != "0\n":
                self.skipTest(f"this libpfm4 does not know {machine}")
            found = self.encode(machine, ",".join(names))
            for ours, theirs in names.items():
                expected = self.encode(machine, theirs, env=env)
                self.assertEqual([hex(term.config) for term in found[ours]],
                                 [hex(term.config) for terms in expected.values() for term in terms], (machine, ours))
        result = self.run_encode("skl", "mem_load_retired.l3_mis", env={"LIBPFM_FORCE_PMU": "skl"}, status=2)
        self.assertIn("did you mean MEM_LOAD_RETIRED:L3_MISS?", result.stderr)

    def test_terms_are_encoded_without_a_pmu(self):
        found = self.encode("bare", "cpu/event=0x1a0,umask=0x1e,name=stalls/k,cpu/r412e/,cpu_atom/event=1/")
        self.assertEqual(found, {"stalls": [(1, 4, 0x100001ea0, 0, KERNEL | CORE)],
                                 "cpu/r412e/": [(1, 4, 0x412e, 0, USER | CORE)], "cpu_atom/event=1/": []})

    def test_bad_terms_are_explained(self):
        for name, message in [("cpu/event=0x100/", "does not fit in its 8 bits"),
                              ("cpu/umsk=1/", "mean umask?"), ("cpuu/event=1/", 'unknown PMU "cpuu"'),
                              ("cpu/event=x/", "must be a number"),
                              ("cpu/event=1", "lacks the /"), ("mem-load", "mean mem-loads?")]:
            self.assertIn(message, self.run_encode("icl", name, status=2).stderr)

    def test_top_down_codes_come_from_sysfs(self):
        for machine in "spr", "future", "hybrid":
            found = self.encode(machine, "topdown")
            self.assertEqual([[term.config for term in terms] for terms in found.values()][:7],
                             [[0x400], [0x8000], [0x8100], [0x8200], [0x8300], [0x8600], [0x8700]], machine)
            self.assertTrue(found["topdown-mem-bound"][0].flags & SLOTS)
        self.assertEqual(self.codes("icl", "topdown-fetch-lat"), [[(5, 0x0500019c), (-1, 0x100d)]])

    def test_an_unknown_cpu_is_not_guessed(self):
        self.assertEqual(self.codes("future", "l2-hits,PAPI_L1_DCM"), [[], []])
        self.assertEqual(self.codes("zen3", "slots,topdown-retiring,PAPI_L3_TCM"), [[], [], []])
        self.assertEqual(self.codes("n1", "slots,l3-misses,PAPI_REF_CYC,l2-hits"),
                         [[], [], [], [(1, 0x16), (-1, 0x17)]])

    def test_families_differ(self):
        self.assertEqual(self.codes("amd64_fam19h_zen4", "slots,PAPI_L1_DCM"), [[(6, 0x76)], [(1, 0xe860)]])
        self.assertEqual(self.codes("zen5", "slots,PAPI_L1_DCM"), [[(8, 0x76)], [(1, 0xe060)]])
        self.assertEqual(self.codes("n2", "slots,topdown-fe-bound"), [[(5, 0)], [(1, 0x3e), (-5, 0x10)]])
        self.assertEqual(self.codes("early n2", "topdown-fe-bound"), [[(1, 0x3e), (-1, 0), (-5, 0x10)]])

    def test_each_model_has_its_family(self):
        for machine, like in [("late zen5", "zen5"), ("amd64_fam19h_zen3", "zen3"), ("cobalt", "early n2"),
                              ("arrow lake u", "spr"), ("bartlett lake", "spr")]:
            self.assertEqual(self.codes(machine, "topdown,PAPI_FP_OPS"), self.codes(like, "topdown,PAPI_FP_OPS"))
        self.assertEqual(self.codes("v2 guest", "slots"), [[(8, 0)]])

    def test_operations_are_weighted_by_the_width_of_their_vectors(self):
        self.assertEqual(self.codes("spr", "PAPI_FP_OPS"),
                         [[(1, 0x03c7), (2, 0x04c7), (4, 0x18c7), (8, 0x60c7), (16, 0x80c7)]])
        self.assertEqual([[weight for weight, _ in terms] for terms in self.codes("skl", "PAPI_SP_OPS,PAPI_DP_OPS")],
                         [[1, 4, 8, 16], [1, 2, 4, 8]])

    def test_presets_follow_papi_where_it_differs_between_cpus(self):
        self.assertEqual(self.codes("icl", "PAPI_L2_TCA"), [[(1, 0xe724), (1, 0xe424)]])
        self.assertEqual(self.codes("spr", "PAPI_L2_TCA"), [[(1, 0x0151), (1, 0xe424)]])
        self.assertEqual(self.codes("zen5", "PAPI_L1_ICM,PAPI_DP_OPS,PAPI_BR_PRC"), [[], [], []])

    def test_another_cpus_event_is_unavailable_and_the_rest_of_its_list_stays(self):
        for name in ["L1D:REPL", "L1D:REPL:u", "nhm::L1D:REPL", "RETIRED_SSE_AVX_FLOPS:ANY", "STALL_FRONTEND",
                     "l2d_cache_refill_rd", "ls_dispatch.ld_dispatch", "ex_ret_cond", "PM_RUN_CYC"]:
            found = self.encode("skl", f"page-faults,{name}", env={"LIBPFM_FORCE_PMU": "skl"})
            self.assertEqual([len(terms) for terms in found.values()], [1, 0], name)

    def test_a_misspelt_name_is_not_taken_for_another_cpus(self):
        cases = {"page_faults": "page-faults", "STALL_FRONTEN": "stall_frontend", "PAPI_DP_OP": "PAPI_DP_OPS"}
        if not harness.EMULATOR and platform.machine() == "x86_64" and ctypes.util.find_library("pfm"):
            cases.update({"L1D:REPX": "L1D:REPL", "RETIRED_SSE_AVX_FLOP:ANY": "RETIRED_SSE_AVX_FLOPS:ANY",
                          "MEM_LOAD_RETIRD:L3_MISS": "MEM_LOAD_RETIRED:L3_MISS"})
        for name, meant in cases.items():
            self.assertIn(f"did you mean {meant}?", self.run_encode("skl", name, status=2).stderr)

    def test_a_hybrid_cpu_counts_generic_events_on_both_kinds_of_core(self):
        big, small = (1, 4 << 32 | 1), (1, 10 << 32 | 1)
        self.assertEqual(self.codes("hybrid", "instructions,cpu_atom/instructions/,r412e,page-faults"),
                         [[big, small], [small], [(1, 0x412e)], [(1, 2)]])
        self.assertEqual(self.encode("hybrid", "cpu_atom/topdown-retiring/").popitem()[1],
                         [(1, 10, 0xc2, 0, USER | CORE | HYBRID)])

    def test_every_set_fits_every_machine(self):
        for machine in MACHINES:
            self.assertIn("l3-misses", self.encode(machine, "topdown,ipc,cache,branch,icache,software"))
