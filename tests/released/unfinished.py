import json
import shutil
from pathlib import Path


def copy_unfinished_runs(version):
    """A release's stopped runs, as if they had been started in this folder."""
    shutil.copytree(Path(__file__).with_name(version) / "unfinished", ".", dirs_exist_ok=True)
    for path in Path().rglob("job.json"):
        job = json.loads(path.read_text())
        for file in job["inputs"]:
            place = Path(file["path"]).resolve()
            file |= {"path": str(place), "modified": place.stat().st_mtime}
        path.write_text(json.dumps(job))
