import re
import shutil
import subprocess

import pytest

from playground import assets
from playground.bundle import bundle

MODULES = {
    "main": 'import { twice as double,\n  NAME } from "a/b";\nimport { count } from "c";\n'
    "const own = 5;\nconsole.log(NAME, await double(own), count(), count());\n",
    "a/b": 'import { count } from "c";\nconst own = 2;\nexport const NAME = `b${count()}`;\n'
    "export async function twice(value) {\n  return own * value;\n}\n",
    "c": "let own = 0;\nexport function count() {\n  return ++own;\n}\n",
    "unused": "throw new Error();\n",
}


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed.")
def test_each_module_runs_once_in_order_and_keeps_its_own_names(tmp_path):
    (tmp_path / "a").mkdir()
    for name, source in MODULES.items():
        (tmp_path / f"{name}.js").write_text(source)
    (tmp_path / "all.mjs").write_text(bundle(tmp_path, "main"))
    assert subprocess.check_output(["node", tmp_path / "all.mjs"], text=True) == "b1 10 2 3\n"


@pytest.mark.parametrize("entry", ["main", "replay", "site/main", "site/worker", "site/rehearse"])
def test_the_page_uses_only_the_forms_that_can_be_joined(entry):
    assert re.findall(r"^(?:import|export)\b.*", assets.script(entry).decode(), re.MULTILINE) == []
