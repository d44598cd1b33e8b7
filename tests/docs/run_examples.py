"""Compiles and runs the examples in the README and the manual, and checks their links.

A ```c or ```cpp block is a whole program. The ```sh blocks of a page run in order, in one scratch folder, where
the page's latest program is example.c. Blocks with a second word, such as "fragment" or "manual", do not run.
"""
import os
import re
import sys
import unittest

sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", "support"))
import harness  # noqa: E402

PAGES = [harness.ROOT / "README.md"] + sorted((harness.ROOT / "docs").glob("*.md"))
BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Examples(harness.Case):
    def run_page(self, page):
        prefix = harness.BUILD / "docs-prefix"
        for name, target in ("build", harness.BUILD), ("examples", harness.ROOT / "examples"):
            (self.folder / name).symlink_to(target)
        env = {"PATH": f"{prefix}/bin:{harness.BUILD}/examples:{os.environ['PATH']}", "CPATH": f"{prefix}/include",
               "LIBRARY_PATH": f"{prefix}/lib", "LD_LIBRARY_PATH": f"{prefix}/lib",
               "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
        for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
            if language in ("c", "cpp"):
                (self.folder / f"example.{language}").write_text(text, encoding="utf-8")
                library = "-lPerfUtils" if "PerfUtils" in text else "-ltimetrace"
                self.execute((harness.CC if language == "c" else harness.CXX) +
                             ["-O2", "-Wall", "-Wextra", "-Werror", f"example.{language}", library, "-pthread",
                              "-o", "example"], env=env)
                self.execute(["./example"], env=env)
            elif language == "sh":
                self.execute(["bash", "-e", "-o", "pipefail", "-c", text], env=env)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for link in re.findall(r"\]\(([^):]+)\)", BLOCK.sub("", page.read_text(encoding="utf-8"))):
                name, _, anchor = link.partition("#")
                target = page.parent / name if name else page
                with self.subTest(page=page.name, link=link):
                    self.assertTrue(target.exists() and (not anchor or anchor in anchors(target)))

    def test_the_readme_lists_every_page(self):
        readme = PAGES[0].read_text(encoding="utf-8")
        self.assertEqual([page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme], [])


for _page in PAGES:
    if any(language in ("c", "cpp", "sh") for language, _ in BLOCK.findall(_page.read_text(encoding="utf-8"))):
        setattr(Examples, f"test_{_page.stem.replace('-', '_')}", lambda self, page=_page: self.run_page(page))

if __name__ == "__main__":
    unittest.main()
