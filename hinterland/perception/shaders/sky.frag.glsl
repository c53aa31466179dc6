in vec3 v_ray;
flat in float v_hours;

// At most one to a cell of a grid about the eye, and none that lies across a cell's edge.
float star(vec3 direction) {
    vec3 cell = floor(direction * 70.0);
    uvec3 bits = uvec3(ivec3(cell) + 128);
    uint lot = (bits.x | bits.y << 8 | bits.z << 16) * 2654435761u;
    lot = (lot ^ lot >> 15) * 2246822519u;
    vec4 draws = vec4(uvec4(lot) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
    float off = length(direction - normalize(cell + 0.25 + 0.5 * draws.xyz));
    return (1.0 - smoothstep(0.0003, 0.0022, off)) * smoothstep(0.85, 1.0, draws.w);
}

void main() {
    vec3 direction = normalize(v_ray);
    float disc = smoothstep(0.9990, 0.9996, dot(direction, sun_direction));
    vec3 colour = sky(direction) + sunlight * disc * (1.0 + 5.0 * night);
#ifdef NIGHT
    colour += star(direction) * smoothstep(0.7, 1.0, night) * smoothstep(0.05, 0.4, direction.z);
#endif
#ifdef OPEN_AIR
    vec2 overhead = direction.xy / (abs(direction.z) + 0.12) * 0.13 + v_hours * vec2(3.0, 1.0);
    float thick = texture(blotches, overhead).b;
    vec3 cloud = (0.75 * skylight + 0.55 * sunlight) * (1.0 - 0.65 * night) + 0.15 * fog;
    cloud *= 1.0 - 0.3 * smoothstep(0.64, 0.86, thick);
    colour = mix(colour, cloud, smoothstep(0.57, 0.7, thick) * smoothstep(0.03, 0.22, direction.z));
#endif
    write(colour, 0.0, 0u, vec3(0.0));
}
