{ global: RegisterCustomOps; local: *; };
