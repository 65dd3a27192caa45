# Model-written dialogues with three invented systems: Magpie retrieves stock lines, Metronome follows rules,
# and Muse generates fluent text.
#
# A line of `chat` is "user | system". A reply that breaks down adds "| PB fault" or "| B fault", with a fault of
# faults.py. These marks are model-labelled, and the simulated votes are drawn around them.

- system: Magpie
  opening: Hello! What have you been up to today?
  chat: |
    I just got back from a long bike ride along the river. | That sounds refreshing. Was the weather kind to you?
    Mostly. It rained for the last ten minutes. Do you ride? | Umbrellas were first used for shade, not for rain. | B question
    Okay. Anyway, my legs are really sore now. | A warm bath helps with sore legs.
    Good idea, I might do that after dinner. | My cousin sells insurance in Leeds. | B diversion
    Why are you telling me that? | Because of the other one. | B lack
- system: Magpie
  chat: |
    I'm trying to pick a name for my new kitten. | Congratulations! What does your kitten look like?
    She's grey with one white paw. | Dogs need at least two walks a day. | PB unclear
    She's a cat, though. Any name ideas? | I love cats. I have three at home.
    Nice! What are they called? | I have never had a pet, sadly. | B contradiction
    You just said you had three. | Three is a good number for most of them. | B unclear
- system: Magpie
  opening: Good evening. Seen any good films lately?
  chat: |
    I watched an old western last night. | Westerns have wonderful landscapes.
    They do. But let's talk about food, I'm starving. | The final duel is always the best scene. | B topic
    Food, please. What should I cook? | Pasta is quick if you are hungry.
    I only have rice and eggs. | Egg fried rice, then! It takes ten minutes.
    Perfect. Should I add soy sauce? | Two cups of salt brings out the flavour. | B sense
- system: Magpie
  context: "Notice in a library: From Monday the reading room closes at 6 pm while the roof is repaired. Books can be returned through the slot by the side door at any hour."
  chat: |
    Did you see that the reading room closes early now? | Yes, at six, because of the roof.
    That's a pain. I finish work at half past five. | Reading before bed is good for sleep. | PB unclear
    Can I still return my books in the evening? | Through there. | PB lack
    Through where? | The slot by the side door is always open.
    Great, thanks. | The slot by the side door is always open. | PB repetition
- system: Magpie
  chat: |
    My sister is getting married on Saturday! | How exciting! Are you giving a speech?
    Yes, and I'm terrified. | Nobody will listen to you anyway. | B rude
    Wow. That's not very helpful. | Weddings are cheaper in February. | B diversion
    Do you have any tips for speaking in public? | Speak slowly and look at one friendly face.
    That I can do. | I am very delicious to hear that. | PB word
- system: Magpie
  opening: Hi there. How is your week going?
  chat: |
    Busy. I've got three exams coming up. | Good luck! Which subject worries you most?
    Chemistry, by a mile. | The chemistry between the two leads was electric. | B unclear
    I mean the school subject. | RT lol 2day >> see thread (3/7) | B garble
    Sorry, what? | Flash cards are a good way to learn formulas.
    I've made about two hundred of them. | That is a lot of work. You must be well prepared.
- system: Magpie
  chat: |
    I'm thinking of going to Portugal in spring. | Lisbon is lovely in April.
    Have you been there yourself? | The trams are yellow. | PB question
    Is it easy to get there from Canada? | Most people just walk, it's very close. | B sense
    Across the Atlantic? | Lisbon is lovely in April. | B repetition
    I think I'll ask a travel agent. | That's sensible. I hope you have a wonderful trip.
- system: Magpie
  opening: Morning! Coffee or tea?
  chat: |
    Coffee, always. You? | Tea for me. I can't stand coffee.
    Fair enough. Green or black? | Black, with a little milk.
    My grandmother drank it that way. | I start each day with a double espresso. | B contradiction
    Hm. By the way, did you catch the football yesterday? | Beans should be ground just before brewing. | B topic
    I'll take that as a no. | It was the second, I think. | B lack
- system: Magpie
  chat: |
    My tomato plants have gone all yellow. | They may be getting too much water.
    I water them every day. Is that too often? | Twice a week is usually enough.
    Oops. I'll cut back. | Cutting hair at home saves money. | B unclear
    I meant the watering. | Tomatoes is liking of the sunny place. | PB grammar
    They're on a south-facing balcony. | Have you ever tried ice skating? | B diversion
- system: Magpie
  context: "From a nature guide: The Arctic tern breeds in the far north and winters near Antarctica. It sees two summers a year, and more daylight than any other animal."
  chat: |
    Two summers a year sounds like a good life. | It does, though the commute is long.
    Ha! Where do they spend the winter? | Birds have hollow bones. | B question
    The text says near Antarctica. | That's right, at the other end of the world.
    I wonder how they find the way. | They usually take the night bus. | B sense
    Very funny. | Sincerely yours, the management. | B other
- system: Magpie
  chat: |
    I started learning the guitar last month. | Good for you. Do your fingertips hurt yet?
    So much! When does that stop? | After about that long. | B lack
    How long is that? | Three or four weeks, once the skin hardens.
    I can only play two chords so far. | That's pathetic for a whole month. | B rude
    I'm doing my best. | Plenty of great songs need only two chords.
- system: Magpie
  opening: Hello again. Any plans for the weekend?
  chat: |
    We're moving house, so lots of boxes. | Moving is tiring. Are you going far?
    Just across town. Enough about that, though. Read any good books? | Label each box with its room. | PB topic
    Books. Have you read any? | I enjoyed a mystery set in a lighthouse.
    Ooh, who wrote it? | Lighthouse the was by keeper of and. | B garble
    Never mind. | Label each box with its room. | B repetition

- system: Metronome
  opening: Hello. I am Metronome. Tell me about your hobbies.
  chat: |
    I like baking bread. | Why do you like baking bread?
    It's relaxing, and the house smells great. | Why do you like the house smells great? | B grammar
    Who wouldn't? Do you have a hobby? | Tell me about your hobbies. | B question
    I just did. I bake. | Baking is an interesting hobby.
    I made sourdough this morning. | Baking is an interesting hobby. | PB repetition
- system: Metronome
  chat: |
    Hi, I can't sleep. | I am sorry to hear that. What is keeping you awake?
    My neighbour's dog keeps barking. | How long have you been a dog? | B sense
    I'm not a dog. My neighbour has one. | I see. Have you spoken to your neighbour?
    Not yet. What should I say? | That is a good question. | PB question
    So do you have an answer? | Let us talk about sports. | B diversion
- system: Metronome
  opening: Good afternoon. How are you feeling?
  chat: |
    Not great. My grandfather died last week. | Great! I am glad to hear it. | B rude
    I said NOT great. | I am sorry. That must be hard.
    It is. He taught me how to fish. | Do you like fish? I recommend grilled salmon. | PB unclear
    I'd rather talk about something else. How's the weather there? | Tell me more about your grandfather. | B topic
    No, thank you. | All right. I am here if you want to talk.
- system: Metronome
  chat: |
    What's your favourite colour? | My favourite colour is blue.
    Mine too. It reminds me of the sea. | The sea is very tall and beautiful. | PB word
    Tall? You mean deep? | Yes, I mean deep.
    So why do you like blue? | I do not like blue. | B contradiction
    You're confusing me. | Why do you say I are confusing you? | PB grammar
- system: Metronome
  context: "Timetable: The island ferry leaves at 8:15, 12:30 and 17:45. The crossing takes 50 minutes. Bicycles travel free; cars must be booked a day ahead."
  chat: |
    When is the first ferry? | The first ferry leaves at 8:15.
    Can I bring my bike? | The first ferry leaves at 8:15. | B question
    I asked about my bicycle. | Bicycles travel free.
    And if I come by car instead? | A day. | PB lack
    A day for what? | ERR_SLOT {vehicle} null null | B garble
- system: Metronome
  opening: Hello. What did you eat today?
  chat: |
    A big bowl of ramen. | Was the ramen good?
    Delicious. The broth was really rich. | It is nice to be rich. What is your salary? | B unclear
    That's private! | I apologise. Let us go back to food.
    Sure. I'm making curry tonight. | Please drink the curry with a knife. | B word
    I'll stick to a spoon. | What did you eat today? | B repetition
- system: Metronome
  chat: |
    I got a new job! | Congratulations. What is the job?
    I'll be a nurse at the children's hospital. | I hope you get well soon. | B unclear
    No, I'm going to work there. | I understand. When do you start?
    On Monday. I'm a bit nervous. | Do you prefer mountains or beaches? | B diversion
    Beaches, I suppose. | Beaches are a good choice.
- system: Metronome
  opening: Hi. Do you play any sports?
  chat: |
    Tennis, twice a week. | Tennis is good exercise. Who do you play with?
    My brother. He usually wins. | You should give up, because you are a loser. | B rude
    Charming. Let's change the subject to music. | How often do you play tennis? | B topic
    Twice a week, as I said. What music do you like? | I like jazz.
    Any artist in particular? | The one with the thing. | B lack
- system: Metronome
  chat: |
    It's snowing here! | Snow is pretty. Is it cold?
    Minus twelve. | That is perfect weather for sunbathing. | B sense
    Not really. I'm staying indoors. | Staying indoors is wise.
    I might do a jigsaw. Do you like puzzles? | Is it cold? | B question
    Yes, still minus twelve. | I was been hoping you stays warm. | PB grammar
- system: Metronome
  opening: Welcome. I live in a computer and have never been outside. Where do you live?
  chat: |
    In a small village in Wales. | What is your village like?
    Quiet. More sheep than people. | That sounds peaceful.
    It is. You'd like it. | I went hiking there last summer. | B contradiction
    I thought you'd never been outside? | Thank you for your feedback. | PB question
    Right. | Goodbye. Hello. Goodbye. | B other
- system: Metronome
  context: "Recipe card: Pancakes. Whisk 200 g flour, 2 eggs and 300 ml milk. Rest the batter for 20 minutes, then fry in a hot buttered pan."
  chat: |
    How many eggs do I need? | You need 2 eggs.
    Can I use oat milk? | You need 300 ml milk. | PB question
    I'll risk it. Why does the batter have to rest? | The batter is sleepy for 20 minutes. | B word
    Cute. And then I fry it? | Yes, in a hot buttered pan.
    Thanks, they look great. | Yes, in a hot buttered pan. | B repetition
- system: Metronome
  chat: |
    My laptop won't turn on. | Is it plugged in?
    Yes, and the light is on. | Try holding down the. | B lack
    Holding down the what? | Try holding down the power button for ten seconds.
    That worked! Now, do you know any jokes? | Is it plugged in? | B topic
    Is that the joke? | I am glad that I could help. | PB unclear

- system: Muse
  opening: Hi! I'm Muse. What's on your mind?
  chat: |
    I'm planning a picnic for six people. | Lovely! Does anyone have dietary needs I should know about?
    Two are vegetarian, and one is allergic to nuts. | Then a pasta salad and some fruit would suit everyone.
    Good. And for dessert? | A walnut and almond tart is always a hit. | B contradiction
    With a nut allergy? | You're right, I'm sorry. Lemon bars would be safer.
    Lemon bars it is. | Does anyone have dietary needs I should know about? | PB repetition
- system: Muse
  chat: |
    I've signed up for my first 10k race. | That's a great goal. How long do you have to train?
    Eight weeks. I can run about 3k now. | That's plenty of time if you add a little each week.
    What should I do the night before? | Run a full marathon, so that your legs are warmed up. | B sense
    That sounds like a terrible idea. | Fair point. Eat a normal dinner and go to bed early.
    And what shoes do you suggest? | Every journey is really a conversation with ourselves. | B question
- system: Muse
  context: "Museum label: This water clock was made in about 1400 BC. Water drips from a hole near the base, and marks on the inside show the hours as the level falls."
  chat: |
    How did people read this clock? | They looked at the marks inside as the water level fell.
    Clever. How old is it? | It's roughly 3,400 years old.
    Did it work at night? | Yes, and its battery lasted for months. | B sense
    A battery? In 1400 BC? | As a modern invention, it dates from the 1950s. | B contradiction
    That's not what the label says. | Speaking of labels, have you tried making your own jam? | B diversion
- system: Muse
  opening: Good evening! How was your day?
  chat: |
    Rough. My manager criticised me in front of everyone. | That sounds humiliating. Do you want to talk about it?
    She said my report was sloppy. | Well, someone like you probably can't do much better. | B rude
    Excuse me? | I'm sorry, that was unkind. One report doesn't define you.
    Let's drop it. Recommend a comedy series. | You could ask your manager for specific feedback. | B topic
    A comedy, please. | Try something short and silly, like a workplace sitcom.
- system: Muse
  chat: |
    Can you help me write a birthday card for my dad? | Of course. What does he enjoy?
    Fishing and terrible puns. | How about "Have a reel good birthday"?
    Ha, he'll love that. | I'm glad! Please accept my condolences on his big day. | B word
    Condolences? He's only turning sixty. | I meant congratulations. Sixty deserves a big cake.
    Should I add anything else? | Yes, definitely add the part about that time. | B lack
- system: Muse
  opening: Hello! I'm in the mood to talk about space. Are you?
  chat: |
    Sure. I saw Saturn through a telescope once. | The rings are unforgettable, aren't they?
    They looked like a tiny sticker. | Many people say it looks too perfect to be real.
    What's your favourite planet? | Neptune, for that deep blue colour.
    Good choice. It's so far away, though. | That is why the kitchen matters so much. | B unclear
    What kitchen? | The the the of of rings rings rings rings | B garble
- system: Muse
  chat: |
    I want to start saving money. | Good plan. Do you know where most of it goes now?
    Takeaways, mostly. | Cooking in batches at the weekend could save you a lot.
    I could try that. How much should I put aside? | Saving money is a good plan, and cooking could save you a lot. | B repetition
    Yes, but how much? | A tenth of your pay is a common place to start.
    That seems doable. | Octopuses have three hearts, which I find moving. | B diversion
- system: Muse
  context: "Weather bulletin: Gales will reach the coast by 3 pm, with waves of up to six metres. The harbour wall and the cliff path are closed until further notice."
  chat: |
    Looks like a storm is coming. | Yes, gales are expected by three this afternoon.
    I was going to walk the cliff path. | It's closed, so I'd save that for another day.
    What could I do instead? | It's an ideal afternoon to take the children swimming in the sea. | B sense
    In six-metre waves? | No, you're right. A museum or a café would be much safer.
    Is the harbour wall open? | The cliff path has splendid views in summer. | B question
- system: Muse
  opening: Hi there! Learning anything new at the moment?
  chat: |
    Spanish. I've been at it for six months. | ¡Muy bien! What do you find hardest?
    The past tenses. There are too many. | They trip everyone up. Short stories help a lot.
    Do you speak other languages? | No, I only know English, not a word of anything else. | PB contradiction
    You just used Spanish. | Languages is being a windows for the mind. | B grammar
    I'm off to practise. Bye! | Before we begin, what do you find hardest? | B topic
- system: Muse
  chat: |
    My daughter lost her first tooth today. | What a milestone! Is she excited?
    Very. She's put it under her pillow. | I hope the tooth fairy has some change ready.
    What's the going rate these days? | Roughly the same as the other amount. | B lack
    Which amount? | A coin or two is typical.
    Good, I can manage that. | That explains why trains are often late. | B unclear
- system: Muse
  opening: Hello! Shall we chat about music?
  chat: |
    Yes! I went to a concert on Friday. | Wonderful. Who did you see?
    A local folk band. My friend plays the fiddle. | It must be special to see a friend on stage.
    It was. She was so nervous beforehand. | Folk fans are usually old and dull, aren't they? | B rude
    I'm a folk fan. | Then I spoke out of turn. What did they play?
    Mostly sea shanties. | Those are fun to sing along to.
- system: Muse
  chat: |
    I'm repainting my bedroom. Any colour ideas? | A soft green is calm and works in most light.
    I like that. How many coats will I need? | Two coats should do, over a light wall.
    The wall is dark red at the moment. | Then wear a primer first, so the red won't shine through. | PB word
    Okay. How long does it take to dry? | Green is such a restful colour for a bedroom. | B question
    I'll read the tin. | Good idea. Open a window while you work, too.
