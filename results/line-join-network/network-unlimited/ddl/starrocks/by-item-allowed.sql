/* layoutbench */
-- Layout: by-item-allowed
-- Unsupported: The scenario limits this layout to spark.
