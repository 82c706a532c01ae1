"""(RF)²: a random forest supplies the potentials of a random field over regions."""
