"""`mobobench watch`: the page of a running study, which keeps itself current."""
