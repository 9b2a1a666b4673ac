# Sourced from the root of the repository: makes and enters the environment of the pinned packages.

# The Python crate shares the main crate's compiled dependencies.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"

[ -x target/python/bin/pip ] || python3 -m venv target/python
source target/python/bin/activate
export PIP_DISABLE_PIP_VERSION_CHECK=1
pip install --quiet -r .ci/requirements.txt
