/** How many rounds a test of endurance makes: few by default, all with HOMEPORT_TEST_LONG=1. */
export const rounds = (few, all) => (process.env.HOMEPORT_TEST_LONG ? all : few);
