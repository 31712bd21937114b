"""Many runs from one spec file, into one table. A sweep can be stopped and resumed."""
