"""What the Snakemake rules need to know: which jobs there are, and which runs are done."""
