"""Who is who, and who counts: linking cases, patients, samples and labels; review; eligibility."""
