"""Made-up copies of /sys and /proc."""
import os
import pathlib

CPU = "sys/devices/system/cpu"


def cpu_list(cpus):
    """As the kernel writes one."""
    cpus = set(cpus)
    ends = zip(sorted(cpu for cpu in cpus if cpu - 1 not in cpus),
               sorted(cpu for cpu in cpus if cpu + 1 not in cpus))
    return ",".join(f"{first}-{last}" if last > first else str(first) for first, last in ends)


def cpu_mask(cpus):
    digits = f"{sum(1 << cpu for cpu in cpus):x}"
    digits = digits.zfill(-(-len(digits) // 8) * 8)
    return ",".join(digits[i:i + 8] for i in range(0, len(digits), 8))


def adjacent(cores, threads=2):
    """Siblings numbered 0-1, 2-3 and so on."""
    return [list(range(core * threads, (core + 1) * threads)) for core in range(cores)]


def apart(cores):
    """Siblings numbered 0,64 and 1,65 for 64 cores."""
    return [[core, core + cores] for core in range(cores)]


class Tree:
    """`cores` lists the CPUs of each core. They are dealt evenly to packages, one NUMA node each."""

    def __init__(self, root, cores, packages=1, offline=(), mask=None):
        self.root = pathlib.Path(root)
        present = [cpu for core in cores for cpu in core]
        online = set(present) - set(offline)
        self.write({f"{CPU}/present": cpu_list(present), f"{CPU}/possible": cpu_list(present),
                    f"{CPU}/online": cpu_list(online), f"{CPU}/isolated": "",
                    "proc/self/status": f"Cpus_allowed:\t{cpu_mask(mask or present)}\n"
                                        f"Cpus_allowed_list:\t{cpu_list(mask or present)}"})
        for package in range(packages):
            size = len(cores) // packages
            self.add_package(package, cores[package * size:(package + 1) * size], online)

    def add_package(self, package, cores, online):
        members = cpu_mask(online.intersection(cpu for core in cores for cpu in core))
        self.write({f"sys/devices/system/node/node{package}/cpumap": members})
        for core_id, core in enumerate(cores):
            for cpu in core:
                (self.root / CPU / f"cpu{cpu}/node{package}").mkdir(parents=True)
                files = {"online": int(cpu in online)} if cpu else {}
                if cpu in online:
                    files.update({"topology/thread_siblings_list": cpu_list(online.intersection(core)),
                                  "topology/thread_siblings": cpu_mask(online.intersection(core)),
                                  "topology/core_siblings": members, "topology/core_id": core_id,
                                  "topology/physical_package_id": package})
                self.write({f"{CPU}/cpu{cpu}/{name}": text for name, text in files.items()})

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(f"{text}\n")
        return self

    def read(self, name):
        return (self.root / name).read_text().strip()

    def snapshot(self):
        """Without pathlib, which takes several times as long."""
        found = {}
        for folder, _, names in os.walk(self.root):
            found[folder] = None
            for name in names:
                with open(f"{folder}/{name}", "rb", buffering=0) as file:
                    found[file.name] = file.read().strip()
        return found
