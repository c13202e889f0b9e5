"""`python -m betastar` is the betastar command."""

from betastar.cli import main

if __name__ == "__main__":
    main()
