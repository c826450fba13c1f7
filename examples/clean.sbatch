#!/bin/bash
# sbatch examples/clean.sbatch INPUT OUTPUT [OPTION...]
#
# Submit the same line again after a failure or a timeout: finished shards are skipped.
#SBATCH --job-name=ghirbal
#SBATCH --array=0-15
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=1G
#SBATCH --time=02:00:00
#SBATCH --requeue
set -euo pipefail

exec ghirbal clean "$1" --output "$2" "${@:3}" \
    --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --rank "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))" \
    --world-size "$SLURM_ARRAY_TASK_COUNT"
