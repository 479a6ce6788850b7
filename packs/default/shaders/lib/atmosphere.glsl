// Atmospheric scattering of sunlight. Lengths are in kilometres.

const float PLANET_RADIUS = 6371.0;
const float AIR_HEIGHT = 8.0; // over which the density falls by a factor of e
const float DUST_HEIGHT = 1.4;
const vec3 AIR_SCATTERING = vec3(5.2, 12.6, 33.0) * 1e-3;
const vec3 OZONE_ABSORPTION = vec3(2.2, 3.6, 0.18) * 1e-3; // keeps the twilight blue
const float DUST_SCATTERING = 6e-3;

const vec3 SUN_COLOR = vec3(1.0, 0.96, 0.94) * 2.7;
const vec3 MOON_COLOR = vec3(0.10, 0.17, 0.34) * MOONLIGHT;

// Returns the length of a ray to space, weighted by density relative to sea level. `sinElevation` is its direction.
float getOpticalLength(float altitude, float sinElevation, float scaleHeight) {
    float horizontalFactor = sqrt(0.5 * PI * PLANET_RADIUS / scaleHeight);
    float ascendingLength = exp(-altitude / scaleHeight) * horizontalFactor
        / ((horizontalFactor - 1.0) * abs(sinElevation) + 1.0);
    if (sinElevation >= 0.0) return scaleHeight * ascendingLength;
    // A descending ray is two horizontal rays from its lowest point, minus the part behind its origin.
    float lowestAltitude = (PLANET_RADIUS + altitude) * sqrt(1.0 - sinElevation * sinElevation) - PLANET_RADIUS;
    return scaleHeight * (2.0 * horizontalFactor * exp(min(-lowestAltitude / scaleHeight, 20.0)) - ascendingLength);
}

vec3 getExtinction(float air, float dust) {
    return (AIR_SCATTERING + OZONE_ABSORPTION) * air + DUST_SCATTERING * dust;
}

vec3 getTransmittance(float altitude, float sinElevation) {
    return exp(-getExtinction(getOpticalLength(altitude, sinElevation, AIR_HEIGHT),
        getOpticalLength(altitude, sinElevation, DUST_HEIGHT)));
}

// Returns the fraction of the light from direction `toLight` that is scattered towards a viewer facing `direction`.
vec3 getScattering(vec3 direction, vec3 toLight) {
    const int STEPS = 16;
    const float TOP = PLANET_RADIUS + 60.0;
    float base = PLANET_RADIUS + 0.5;
    float rayLength = sqrt(square(base * direction.y) + (TOP - base) * (TOP + base)) - base * direction.y;
    float cosine = dot(direction, toLight);
    float airPhase = 0.75 * (1.0 + cosine * cosine);
    float dustPhase = 0.45 * evaluatePhase(cosine, 0.7);
    // After sunset, multiple scattering near the horizon on the sun's side is tinted to form the afterglow.
    float twilight = 1.0 - smoothstep(0.02, 0.17, abs(toLight.y + 0.05));
    float afterglow = twilight * exp(-5.0 * direction.y) * pow(saturate(0.5 + 0.5 * cosine), 3.0);
    vec3 multiScatterTint = mix(vec3(0.35, 0.5, 0.8), vec3(2.6, 0.65, 0.12), afterglow);

    vec3 inScattered = vec3(0.0);
    vec3 viewTransmittance = vec3(1.0);
    for (int i = 0; i < STEPS; i++) {
        float rayFraction = (float(i) + 0.5) / float(STEPS);
        vec3 point = vec3(0.0, base, 0.0) + direction * rayLength * rayFraction * rayFraction;
        float altitude = length(point) - PLANET_RADIUS;
        float sinElevation = dot(normalize(point), toLight);
        float stepLength = rayLength * 2.0 * rayFraction / float(STEPS);
        float air = exp(-altitude / AIR_HEIGHT) * stepLength;
        float dust = exp(-altitude / DUST_HEIGHT) * stepLength;

        vec3 airScattering = AIR_SCATTERING * air;
        float dustScattering = DUST_SCATTERING * dust;
        vec3 singleScattered = getTransmittance(altitude, sinElevation)
            * (airScattering * airPhase + dustScattering * dustPhase);
        // Approximates multiple scattering with the light at a higher altitude, which stays sunlit for longer.
        vec3 multiScattered = getTransmittance(altitude + 14.0, max(sinElevation + 0.03, 0.015))
            * smoothstep(-0.28, 0.3, sinElevation);
        vec3 opticalDepth = getExtinction(air, dust);
        vec3 stepTransmittance = exp(-opticalDepth);
        inScattered += viewTransmittance * (singleScattered
            + multiScattered * multiScatterTint * (airScattering + dustScattering)) * (1.0 - stepTransmittance)
            / opticalDepth;
        viewTransmittance *= stepTransmittance;
    }
    return inScattered / 4.0;
}

// Models eye adaptation by brightening the sun as it sets, which keeps all derived colours in one range.
vec3 getSunlight() {
    float lowSunFactor = 1.0 - smoothstep(0.0, 0.45, sunDirection.y);
    float belowHorizonFactor = 1.0 - smoothstep(-0.2, 0.05, sunDirection.y);
    return SUN_COLOR * (1.0 + 0.6 * lowSunFactor + 9.0 * belowHorizonFactor);
}

vec3 getMoonlight() {
    return MOON_COLOR * smoothstep(0.02, 0.22, -sunDirection.y);
}

// An artistic tint that makes a low sun brighter and warmer than the transmittance alone.
vec3 getLowSunTint() {
    return mix(vec3(1.75, 1.3, 0.85), vec3(1.0), smoothstep(0.02, 0.4, sunDirection.y));
}

// Desaturates `light` and scales it by `brightness`, in proportion to rainStrength.
vec3 applyOvercast(vec3 light, float brightness) {
    return mix(light, luminance(light) * brightness * vec3(0.88, 1.0, 1.18), rainStrength);
}

vec3 getClearSkyColor(vec3 direction) {
    const vec3 STARLIGHT = vec3(0.004, 0.007, 0.016);
    vec3 night = STARLIGHT + getMoonlight() * 0.6 * getScattering(direction, -sunDirection);
    return night + getSunlight() * getScattering(direction, sunDirection);
}

// Returns the mean sky colour over the upper hemisphere.
vec3 getMeanSkyColor() {
    const int SAMPLES = 6;
    vec3 sum = vec3(0.0);
    for (int i = 0; i < SAMPLES; i++) {
        float angle = TAU * (float(i) + 0.5) / float(SAMPLES);
        sum += getClearSkyColor(normalize(vec3(cos(angle), i % 2 == 0 ? 0.25 : 0.9, sin(angle))));
    }
    return sum / float(SAMPLES);
}

// The direct light fades to zero at the horizon, where the shadow light switches between the sun and the moon.
vec3 getDirectLight() {
    float height = sunDirection.y;
    vec3 light = height > 0.0 ? getSunlight() * getLowSunTint()
        * getTransmittance(0.5, height + 0.025) : getMoonlight();
    return light * smoothstep(0.0, 0.035, abs(height));
}

// Clouds stay sunlit for a while after the ground is dark.
vec3 getCloudLight() {
    vec3 sun = getSunlight() * getLowSunTint() * getTransmittance(1.5, max(0.6 * sunDirection.y + 0.02, 0.008));
    return mix(0.62, 0.95, smoothstep(0.0, 0.4, sunDirection.y)) * sun * smoothstep(-0.13, -0.02, sunDirection.y)
        + getMoonlight() * 0.4;
}
