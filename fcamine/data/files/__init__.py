"""File formats, and the four layouts that a delimited file or a workbook can hold."""
