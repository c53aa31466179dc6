// Positions are relative to the eye, along the world's axes. Colours are linear until `finish`.
layout(std140) uniform View {
    mat4 to_clip;
    mat4 to_shadow;
    mat3 to_ray;  // from a pixel to its ray, at a depth of 1
    vec3 sun_direction;
    float night;
    vec3 sunlight;
    float range_m;
    vec3 skylight;
    float sight_m;
    vec3 zenith;
    vec3 fog;
    vec4 clock;  // x runs from 0 to 1 in an hour
    vec4 fires[FIRES];  // place and strength
};

const float STEP = 6.28318531 / BEARINGS;

vec3 turned(vec4 turn, vec3 v) {
    return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v);
}

// Light from the side of the sky opposite the sun keeps shape in the shade.
vec3 ambient(vec3 facing, float glow) {
    vec3 open = skylight * (0.8 + 0.28 * facing.z + 0.14 * facing.x - 0.1 * facing.y);
    // Petals and cloth are bright only with the day that shines through them. Flames always are.
    float own = mix(1.0 - 0.93 * night, 1.0, smoothstep(0.5, 0.8, glow));
    return mix(open, vec3(1.1 * own), glow);
}

vec3 direct(vec3 facing, float glow) {
    return sunlight * max(dot(facing, sun_direction), 0.0) * (1.0 - glow);
}

// Of one of an impostor's pictures: its right, its up, and the way toward the viewer.
mat3 picture_axes(vec2 tile) {
    vec2 angle = STEP * (tile - vec2(0, TILTS / 2));
    vec2 s = sin(angle), c = cos(angle);
    return mat3(-s.x, c.x, 0, -c.x * s.y, -s.x * s.y, c.y, c.x * c.y, s.x * c.y, s.y);
}
