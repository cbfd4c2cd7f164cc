# The container image. These rules run on the host, and only with `--sdm apptainer`.


rule build_image:
    output:
        image.cached,
    log:
        f"{RESULTS}/logs/build_image.log",
    localrule: True
    container:
        None
    run:
        image.obtain(Path(log[0]))


rule image:
    input:
        image.file,
    output:
        image.checksum,
    log:
        f"{RESULTS}/logs/image.log",
    localrule: True
    container:
        None
    run:
        image.adopt(Path(log[0]))
