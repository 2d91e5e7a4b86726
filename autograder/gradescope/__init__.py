"""The autograder zip for Gradescope: what goes into it, and the program that runs there."""
