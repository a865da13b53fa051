{ global: tfal_*; local: *; };
