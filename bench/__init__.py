"""Times Thimble beside its peers; `./dev bench --help` lists the options."""
