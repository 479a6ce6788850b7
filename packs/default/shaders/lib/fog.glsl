// Distance haze between the camera and a surface. Requires sky_table.glsl.

// Returns the fraction of a surface's light that haze replaces over `rayLength`. Rain increases the density.
float getHazeFactor(float rayLength) {
    return 1.0 - exp(-rayLength * HAZE * (0.0005 + 0.006 * rainStrength));
}

// Returns the blend factor from terrain to sky that hides the edge of the render distance.
float getBorderFade(vec3 position) {
    return smoothstep(0.88 * far, far, length(position.xz));
}

vec3 applyHaze(vec3 color, vec3 position) {
    if (isEyeInWater != 0) return color;
    vec3 sky = sampleSkyTable(normalize(position));
    // The glare around a low sun accumulates over a long distance, so it is attenuated in nearby haze.
    vec3 haze = sky / max(1.0, 0.5 + 0.5 * luminance(sky) / luminance(getTableColor(TABLE_AMBIENT_LIGHT) + 1e-4));
    return mix(color, haze * mix(0.05, 1.0, outdoors), getHazeFactor(length(position)));
}
