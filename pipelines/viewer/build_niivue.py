"""Bundle NiiVue for the patient's page, without its Zarr codecs, which are most of its size. Needs npm.

python -m pipelines.viewer.build_niivue
"""

import gzip
import subprocess
import tempfile
from pathlib import Path

from radiogenomics.io.files import ASSETS

# assets/viewer/NOTICE holds their licences.
BUNDLED = (
    "@niivue/niivue@0.69.0",
    "@lukeed/uuid@2.0.1",
    "@ungap/structured-clone@1.4.1",
    "array-equal@1.0.2",
    "fflate@0.8.4",
    "gl-matrix@3.4.4",
    "nifti-reader-js@0.8.1",
)
OPTIONS = (
    "--bundle",
    "--minify",
    "--global-name=niivue",
    "--alias:zarrita=./nothing.cjs",
    "--legal-comments=none",
)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "package.json").write_text("{}")
        Path(folder, "nothing.cjs").write_text("module.exports = {};")
        Path(folder, "entry.js").write_text('export { Niivue, NVImage } from "@niivue/niivue";')
        subprocess.run(
            ["npm", "install", "--ignore-scripts", *BUNDLED, "esbuild@0.28.2"], cwd=folder, check=True
        )
        script = subprocess.check_output(["npx", "esbuild", "entry.js", *OPTIONS], cwd=folder)
    (ASSETS / "viewer" / "niivue.js.gz").write_bytes(gzip.compress(script, mtime=0))


if __name__ == "__main__":
    main()
