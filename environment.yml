# For platforms where PyPI has no PyBullet wheel. From the project's folder:
#   conda env create -f environment.yml && conda activate splash-sim
#   make demo VENV="$CONDA_PREFIX"
name: splash-sim
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pybullet>=3.2.5,!=3.2.6
  - pip
  - pip:
      - --editable .
