"""The paper's baselines: four graph networks and LingUNet-Skip."""
