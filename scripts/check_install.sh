#!/bin/sh
# Installs the last commit from a wheel, from the sdist and from a git URL, and runs each from another folder.
# Usage: scripts/check_install.sh [PYTHON]
set -eu
python=${1:-python3}
root=$(git rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git clone --quiet "$root" clone
"$python" -m venv tools
tools/bin/python -m pip install --quiet build
tools/bin/python -m build --outdir dist clone > build.log 2>&1 || { cat build.log; exit 1; }

# Where the system allows it, take the network away for real.
offline=$(unshare --map-root-user --net true 2> /dev/null && echo "unshare --map-root-user --net" || true)
for source in dist/*.whl dist/*.tar.gz "git+file://$root"; do
    "$python" -m venv --clear env
    env/bin/python -m pip install --quiet "$source"
    $offline env/bin/python -W error -m pysim score 如何申請退貨 如何申请退货 --preset paper | grep -x 1.0000
    $offline env/bin/pysim match clone/examples/questions.txt clone/examples/faq.csv --column question | grep -c 密码
    echo "works${offline:+ with no network}: $source"
done
