"""Results as figures, a page and a workbook. Nothing is computed here."""
