"""Pictures and a report from the output folders of sparsec. `command.plot` is the top."""

__version__ = "0.1.0"
