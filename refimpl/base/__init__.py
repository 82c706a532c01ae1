"""What the estimators share: parameters, validation, preprocessing, workers and saving."""
