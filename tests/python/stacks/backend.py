"""A build backend that needs no package. Its editable wheel links `src`, and the folder in `SDK_FOLDER`."""

import os
import zipfile


def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    files = {
        "tags.pth": f"{os.path.abspath('src')}\n{os.environ['SDK_FOLDER']}\n",
        "tags-1.0.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: tags\nVersion: 1.0.0\n",
        "tags-1.0.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = "tags-1.0.0.dist-info/RECORD"
    files[record] = "".join(f"{name},,\n" for name in [*files, record])
    name = "tags-1.0.0-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(wheel_directory, name), "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
    return name
