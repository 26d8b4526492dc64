"""From similarities to features: landmark samplers, pairs and transfer functions."""
