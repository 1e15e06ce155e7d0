"""The docs against the tree."""

import re
import unittest

from cli.command import SOURCE


class Docs(unittest.TestCase):
    def test_the_readmes_code_is_part_of_an_example(self) -> None:
        (code,) = re.findall(r"```c\n(.*?)```", (SOURCE / "README.md").read_text(), re.DOTALL)
        example = (SOURCE / "apps" / "examples" / "monte_carlo.cu").read_text()
        for paragraph in code.split("\n\n"):
            self.assertIn(" ".join(paragraph.split()), " ".join(example.split()))

    def test_links_lead_to_files(self) -> None:
        for page in SOURCE / "README.md", *SOURCE.glob("doc/*.md"):
            for target in re.findall(r"\]\(([^):# ]+)[)#]", page.read_text()):
                self.assertTrue((page.parent / target).exists(), (page.name, target))
