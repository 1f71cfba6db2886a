"""The offline HTML reports of a run and of a cohort."""
