"""The measurements of docs/performance.md, behind scripts/measure.sh.

Each topic's module has SECTIONS, which measure and yield raw records, and TABLES, which turn saved
records into Markdown. topics.py lists the modules.
"""
