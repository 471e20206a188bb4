"""What is measured of a city. Each measure is declared once, for the index, the designs, the report and the manual."""
