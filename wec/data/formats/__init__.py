"""One file format a module: how it is read into a table and, for some, written."""
