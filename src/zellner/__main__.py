from zellner.cli import run

run()
