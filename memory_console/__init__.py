import sys
from pathlib import Path

# The wheel carries `apps` in here, so that installing it adds one name to site-packages.
_bundled = Path(__file__).resolve().parent / "_bundled"
if _bundled.is_dir():
    sys.path.insert(0, str(_bundled))
