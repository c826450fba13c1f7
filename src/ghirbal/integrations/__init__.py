"""ghirbal as a step of other tools' pipelines. Each module needs the extra of its own name."""
