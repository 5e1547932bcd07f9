"""`python -m splash_sim` is the `splash-sim` command."""

from splash_sim.cli import main

if __name__ == "__main__":
    main()
