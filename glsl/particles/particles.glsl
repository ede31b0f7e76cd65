// Positions and velocities are in 256ths of a texel.
struct Particle {
    ivec2 position;
    ivec2 velocity;
};

layout(std430) buffer Particles { Particle particles[]; };
