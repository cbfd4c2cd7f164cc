# Problems and methods run here, and nowhere after.


rule prepare:
    input:
        image=image.inputs,
    output:
        directory(f"{RESULTS}/work/data/{{problem}}"),
    log:
        f"{RESULTS}/logs/prepare/{{problem}}.log",
    localrule: True
    params:
        job=plan.command("prepare"),
        settings=plan.problem_settings,
        study_folder=plan.folder,
        version=plan.problem_version,
    shell:
        "{params.job:q} {params.settings:q} {params.study_folder:q} {output:q} > {log:q} 2>&1"


rule optimize:
    input:
        data=rules.prepare.output,
        image=image.inputs,
    output:
        f"{RESULTS}/work/blocks/{{problem}}/{{method}}/{{block}}.json.gz",
    log:
        f"{RESULTS}/logs/optimize/{{problem}}/{{method}}/{{block}}.log",
    threads: needs.cores
    resources:
        mem_mb=needs.megabytes,
        runtime=needs.minutes,
        slurm_extra=needs.slurm_flags,
    params:
        job=plan.command("optimize"),
        settings=plan.block_settings,
        study_folder=plan.folder,
    shell:
        "{params.job:q} {params.settings:q} {params.study_folder:q} {input.data:q} {output:q} > {log:q} 2>&1"


rule collect:
    input:
        data=rules.prepare.output,
        blocks=plan.block_files,
        image=image.inputs,
    output:
        f"{RESULTS}/evaluations/{{problem}}.parquet",
        f"{RESULTS}/steps/{{problem}}.parquet",
        directory(f"{RESULTS}/problems/{{problem}}"),
    log:
        f"{RESULTS}/logs/collect/{{problem}}.log",
    localrule: True
    params:
        job=plan.command("collect"),
        settings=plan.problem_settings,
        study_folder=plan.folder,
        # Snakemake would not notice a new order of the methods.
        order=plan.block_files,
        code=plan.code("collect"),
    shell:
        "{params.job:q} {params.settings:q} {params.study_folder:q} {input.data:q} {input.blocks:q} > {log:q} 2>&1"
