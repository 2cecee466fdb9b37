"""What views are made of: parts, chart styles, marked text, digits and the glossary."""
